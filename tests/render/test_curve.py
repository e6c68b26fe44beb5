"""The chart of the finish by number of agents."""

from pytest import approx

from workgraph import analyze
from workgraph.render.curve import curve_of


def chart(tasks):
    return curve_of(analyze([{"id": f"t{at}", "duration": "1h"} for at in range(tasks)]).estimate)


def test_a_narrow_plan_goes_on_flat():
    dots, across, up = chart(2)
    assert [(dot.across, dot.finish) for dot in dots] == [(0, 0), (0.25, 0.5), (0.5, 0.5), (0.75, 0.5), (1, 0.5)]
    assert [label for _, label in across] == [1, 2, 3, 4, 5]
    assert (up[0], up[-1]) == ((1, "0"), (0, "2 h"))


def test_many_agents_stand_on_a_logarithmic_axis():
    dots, across, _ = chart(64)
    assert across == [(approx(power / 6), 2**power) for power in range(7)]
    assert [(dot.across, dot.finish) for dot in dots if dot.point.agents == 8] == [(approx(0.5), 0.875)]
