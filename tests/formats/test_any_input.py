"""Whatever is read gives a plan that reads again and can be exported, or a ReadError."""

from contextlib import suppress
from random import Random

import pytest

from benchmarks.table_plans import GENERATORS
from tests.formats.shapes import DIAGRAM, parts_of, zipped
from workgraph.errors import ReadError
from workgraph.formats import read_bytes, read_source
from workgraph.formats.native.writing import to_csv, to_json, to_yaml

SEEDS = [data for generate in GENERATORS.values() for data in generate(3).values()]
SEEDS += [
    b"base: &a {deps: [a], blocks: b}\nagents: {x: {instances: 2}}\ntasks:\n  a: {usage: {calls: 1}}\n  b: {<<: *a}\n",
    b'id;tokens;ownFields;planSettings;;Blocks\na;1k;"{""x"": [1]}";"{""agents"": [""b""]}";c;a\nTotal;1\n',
    b'Sure.\n```json\n[{"id": "a"}]\n```\n|ID|Hours|\n|-|-|\n|1|2|\n' + DIAGRAM.encode(),
    zipped({"a/plan.yaml": "- {id: a, deps: []}", "a/README.md": DIAGRAM}),
]
PIECES = [bytes([byte]) for byte in b"\"'\\{}[]:,;|*&#-!?<>` \t\n\r\x00\xff09"]
PIECES += [b"id", b"null", b"true", b"tasks", b"```", b"---\n", b"\\ud800", b"\\U99999999", b"%ff", b"<<", b"1e999"]
PIECES += [letter.encode() for letter in "\u2028\x85\ufeff²é"]


def mutated(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.8:
        parts = parts_of(data)
        name = chance.choice([name for name in parts if "theme" not in name])
        return zipped(parts | {name: mutated(parts[name], chance)})
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randint(0, len(data)), chance.randint(0, len(data))
        piece = chance.choice([b"", chance.choice(PIECES), chance.choice(PIECES), data[other : other + 12]])
        data = data[:at] + piece + data[at + chance.choice([0, 0, 1, 3, 12]) :]
    return data


def exercise(data):
    """Whether it was a plan."""
    try:
        plan = read_bytes({"upload": data})
    except ReadError as error:
        assert str(error).encode()
        return False
    assert read_source(plan.source) == plan
    with suppress(ReadError):
        assert all(write(plan).encode() for write in (to_yaml, to_json, to_csv))
    return True


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_damaged_files(seed):
    chance = Random(seed)
    assert exercise(SEEDS[seed])
    assert sum(exercise(mutated(SEEDS[seed], chance)) for _ in range(150)) > 0


def test_an_archive_member_without_a_name():
    assert exercise(zipped({"nameless": "x", "plan.yaml": "- {id: a, deps: []}"}).replace(b"nameless", b"\0ameless"))
