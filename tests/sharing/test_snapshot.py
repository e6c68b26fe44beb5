import base64
import gzip
import random
import textwrap
import tracemalloc

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sharing.samples import AWKWARD, FIXTURES, plan
from workgraph.errors import LimitError
from workgraph.model import Source
from workgraph.sharing.snapshot import CHAT_LENGTH, LinkError, Snapshot, decode, encode, is_snapshot, pack

any_text = st.text(st.characters(exclude_categories=()), max_size=30)
sources = st.builds(
    Source,
    st.dictionaries(any_text, any_text, max_size=4),
    st.none() | any_text,
    st.sampled_from([None, "csv"]),
    st.just(""),
    st.dictionaries(any_text, st.text(), max_size=2).map(lambda facts: tuple(facts.items())),
)


def fragment_of(packed):
    return "v1." + base64.urlsafe_b64encode(gzip.compress(packed, 1)).decode()


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.builds(Snapshot, sources, st.booleans(), st.none() | st.integers(1, 25_000)))
def test_a_snapshot_comes_back_exactly(snapshot):
    fragment = encode(snapshot)
    assert decode(fragment) == snapshot
    assert list(decode(fragment).source.files) == list(snapshot.source.files)
    assert fragment[-1].isalnum()


def test_a_version_1_link_opens():
    assert decode((FIXTURES / "v1.link").read_text().partition("#")[2]) == AWKWARD


def test_a_named_format_travels_and_the_sharers_folder_does_not():
    source = Source({"plan.txt": "a"}, None, "yaml")
    fragment = encode(Snapshot(source._replace(folder="private/folder")))
    assert (fragment[:3], decode(fragment).source) == ("v2.", source)
    assert encode(AWKWARD).startswith("v1.")


def test_a_link_survives_an_email():
    fragment = encode(AWKWARD)
    wrapped = textwrap.wrap(fragment, 40)
    for sent in (f"#{fragment}", f"{fragment}).", "\r\n".join(wrapped), "%20".join(wrapped)):
        assert decode(sent) == AWKWARD


def test_a_heading_anchor_is_no_snapshot():
    assert [is_snapshot(text) for text in ("", "#verdict", "#v1.", "v2.abc")] == [False, False, True, True]


def test_a_plan_of_100_tasks_fits_a_chat():
    tasks = (f"- {{id: t{n}, dependsOn: [t{n // 2}], writeSet: [src/part{n}.py]}}\n" for n in range(100))
    assert len(encode(plan("".join(tasks)))) < CHAT_LENGTH


def test_a_link_cut_anywhere_says_so():
    fragment = encode(AWKWARD)
    for end in range(3, len(fragment) - 2):  # the last two characters hold the spare byte
        with pytest.raises(LinkError, match="cut short"):
            decode(fragment[:end])


@pytest.mark.parametrize(
    ("fragment", "message"),
    [
        ("", "holds no plan"),
        ("v" + "9" * 5_000 + ".A", "holds no plan"),
        ("v3.anything", "newer release"),
        ("v1.not-a-plan-at-all", "damaged"),
        (fragment_of(b"\x91" * 100_000), "damaged"),
        (fragment_of(b"\x94\xdf\xff\xff\xff\xff"), "damaged"),
        (fragment_of(msgspec.msgpack.encode([{b"a": b"\xff"}, None, False, None])), "damaged"),
        (fragment_of(msgspec.msgpack.encode([{}, None, False, 0])), "damaged"),
    ],
    ids=range(8),
)
def test_a_bad_link_gets_a_plain_message(fragment, message):
    with pytest.raises(LinkError, match=message):
        decode(fragment)


def test_a_link_is_not_unpacked_past_the_limit():
    bomb = fragment_of(bytes(200_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(LinkError, match="50 MB"):
            decode(bomb)
        assert tracemalloc.get_traced_memory()[1] < 150_000_000
    finally:
        tracemalloc.stop()


def test_no_link_is_made_that_would_not_open():
    with pytest.raises(LimitError, match="50 MB"):
        encode(plan("a" * 50_000_001))
    with pytest.raises(LimitError, match="agents"):
        encode(plan()._replace(agents=0))


def mangled(original, alphabet, rng):
    start = rng.randrange(len(original))
    return [*original[:start], *rng.choices(alphabet, k=rng.randrange(3)), *original[start + rng.randrange(3) :]]


def opened(fragment):
    try:
        return decode(fragment)
    except LinkError:
        return None


def test_a_mangled_link_never_opens_as_another_plan():
    rng, fragment = random.Random(1), encode(AWKWARD)
    results = [opened("".join(mangled(fragment, "AZaz09-_%=.# \0é\ud800", rng))) for _ in range(5_000)]
    assert all(result in (None, AWKWARD) for result in results)
    assert results.count(None) > 3_000


def test_mangled_content_is_refused_or_well_formed():
    rng, packed = random.Random(2), pack(AWKWARD)
    results = [opened(fragment_of(bytes(mangled(packed, range(256), rng)))) for _ in range(3_000)]
    assert 100 < results.count(None) < 2_900
    assert all(decode(encode(result)) == result for result in results if result)
