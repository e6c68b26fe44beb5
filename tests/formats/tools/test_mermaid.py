import pytest

from tests.formats.tools.reading import column, note, read
from tests.formats.tools.samples import MERMAID
from workgraph.errors import LimitError, ReadError


def plan_of(text):
    return read("mermaid", {"plan.md": text})


def test_nodes_links_and_subgraphs():
    plan = plan_of(MERMAID)
    assert plan.title == "Launch"
    labels = ['Plan "A" & design', "API", "Store", "Review", "Tag (v1)", "Tell, all", "g"]
    assert [task.label for task in plan.tasks] == labels
    assert column(plan, "depends_on") == {"b": ("1.1",), "c": ("1.1",), "d": ("b",), "e": ("d",), "g": ("f",)}
    assert column(plan, "implied_depends_on") == {"d": ("c",), "f": ("e",)}
    assert column(plan, "group") == {"d": "Ship it", "e": "Ship it"}
    assert plan.tasks[3].place_of("dependsOn").line == 13
    assert note(plan, "both ways").location.line == 17


@pytest.mark.parametrize(
    "link",
    ["-->", " ---> ", "==>", "-.->", " -..-> ", "--x ", "-- a-b -->", "-. no .->", '-->|"a|b"|', " e1@--> ", "-->\n"],
)
def test_arrows(link):
    assert column(plan_of(f"graph TD\nstep-1{link}步骤2"), "depends_on") == {"步骤2": ("step-1",)}


@pytest.mark.parametrize("shape", ["[[%s]]", "(((%s)))", "{{%s}}", ">%s]", "[/%s/]", '(["%s"])', '["`**%s**`"]'])
def test_shapes(shape):
    assert column(plan_of("flowchart\nclassic" + shape % "a --> b; c"), "title") == {"classic": "a --> b; c"}


def test_a_line_with_no_arrowhead_is_only_implied():
    assert column(plan_of("graph LR; a --- b"), "implied_depends_on") == {"b": ("a",)}


def test_a_bad_line_hides_no_other():
    plan = plan_of("graph TD\na --> b\nb -> c\nb --> d\n")
    assert [task.id for task in plan.tasks] == ["a", "b", "d"]
    assert (note(plan, "not a Mermaid").location.line, note(plan, "not a Mermaid").rule) == (3, "invalid-field")
    with pytest.raises(ReadError, match="md:2"):
        plan_of("graph TD\nb -> c\n")


def test_a_huge_fan_is_refused():
    with pytest.raises(LimitError):
        plan_of("graph TD\n" + " --> ".join(" & ".join(f"{side}{n}" for n in range(600)) for side in "ab"))
