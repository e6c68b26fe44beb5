import random
from functools import cache
from itertools import combinations, product

import pytest
from wcmatch import glob

from workgraph.errors import ReadError
from workgraph.graph import members
from workgraph.paths import PathIndex, common_path, looks_like_path, owners_by_pattern, path_outside, patterns


def meet(first, second):
    return next(filter(None, (common_path(a, b) for a in patterns(first) for b in patterns(second))), None)


def escapes(entry, *prefixes):
    outers = [pattern for prefix in prefixes for pattern in patterns(prefix)]
    return next(filter(None, (path_outside(inner, outers) for inner in patterns(entry))), None)


@pytest.mark.parametrize(
    ("first", "second", "proof"),
    [
        (".\\src\\x.py", "src//lib/../x.py", "src/x.py"),
        ("src/api", "src/api/x.py", "src/api/x.py"),
        ("src/api", "src/api-v2", None),
        ("`src/x.py`", "'src/*.py'", "src/x.py"),
        ('"My Notes.md"', "My Notes.md", "My Notes.md"),
        ("src/", "src/api", "src/api/"),
        (".", "a.py", "a.py"),
        ("src/*/models.py", "src/auth/*.py", "src/auth/models.py"),
        ("src/*", "src/deep/down/a.py", "src/deep/down/a.py"),
        ("src/*/", "src/a.py", None),
        ("src/*.py", "src/deep/a.py", None),
        ("src/**/*.ts", "src/a.py", None),
        ("src/**/*.ts", "src/api", "src/api/x.ts"),
        ("tools/**/*.sh", "tools/Makefile", None),
        ("packages/*/src", "packages/ui/src/a.ts", "packages/ui/src/a.ts"),
        (".github", ".github/workflows/*.yml", ".github/workflows/x.yml"),
        ("*", ".env", ".env"),
        ("ui/*.{ts, tsx}", "ui/Card.tsx", "ui/Card.tsx"),
        ("out/part-{i}.json", "out/part-7.json", "out/part-7.json"),
        ("out/{a}{b}/x.py", "out/p/q/x.py", None),
        ("app/[id]/page.tsx", "app/i/page.tsx", None),
        ("app/(shop)/[id]/*.tsx", "app/(shop)/[id]/page.tsx", "app/(shop)/[id]/page.tsx"),
        ("**", "../other/x.py", None),
        ("/etc/*", "/etc/hosts.txt", "/etc/hosts.txt"),
    ],
)
def test_overlap_and_its_proof(first, second, proof):
    assert meet(first, second) == meet(second, first) == proof
    assert bool(PathIndex(owners_by_pattern([patterns(first)])).owners_meeting(patterns(second)[0])) == bool(proof)


@pytest.mark.parametrize(
    ("entry", "prefixes", "outside"),
    [
        ("src/api/x.py", ["src/api"], None),
        ("src/api-internal/x.py", ["src/api"], "src/api-internal/x.py"),
        ("src/api/../x.py", ["src/api"], "src/x.py"),
        ("src/*/x.py", ["src/api/"], "src/x/x.py"),
        ("{src/api,docs}/**/*.md", ["src/api/", "docs"], None),
        ("src/", ["src/**/*.py"], "src/"),
        ("src/api", ["src/*"], None),
        ("src/**/*.py", ["src/*.py"], "src/x/x.py"),
        ("tests/test_*.py", ["**/test_*"], None),
        ("../x.py", ["."], "../x.py"),
        ("a.py", [], "a.py"),
    ],
)
def test_containment(entry, prefixes, outside):
    assert escapes(entry, *prefixes) == outside


def test_what_counts_as_a_path():
    assert all(map(looks_like_path, ["a.py", "src/api", ".env", "src\\a", "*.{ts,tsx}"]))
    assert not any(map(looks_like_path, ["threat model", "schema", "v1.2", "see docs/a.md", "https://example.com/a"]))


@pytest.mark.parametrize(
    ("entry", "limit"),
    [("{a,b}" * 10, "1,000 expansions"), ("{1..99999999999}", "1,000 expansions"), ("a" * 1001, "1,000 characters")],
)
def test_limits(entry, limit):
    with pytest.raises(ReadError, match=limit):
        patterns(entry)


# Every name has a dot, so that none is a folder and wcmatch's meaning is also ours.
NAMES = ["a.a", "a.b", "b.a", "b.b", "aa.a", "ab.a", "ab.b", "c.c", "a.c", "c.a", "c.b", "cc.a"]
PIECES = ["a.a", "a.b", "*.a", "*.b", "a*", "a*.a", "?.a", "a?.*", "*b.*", "*.*", "**"]
FILES = [piece for piece in PIECES[2:] if "." in piece]
UNIVERSE = ["/".join(path) for depth in (1, 2, 3) for path in product(NAMES, repeat=depth)]


def random_globs(seed, amount):
    rng = random.Random(seed)
    entries = ("/".join([*rng.choices(PIECES, k=rng.randint(0, 2)), rng.choice(FILES)]) for _ in range(amount))
    return list(dict.fromkeys(entries))


@cache
def paths_in(entry):
    return set(glob.globfilter(UNIVERSE, entry, flags=glob.GLOBSTAR | glob.DOTGLOB))


def test_overlap_agrees_with_enumerated_paths():
    for first, second in combinations(random_globs(1, 110), 2):
        if proof := meet(first, second):
            assert all(glob.globmatch(proof, entry, flags=glob.GLOBSTAR | glob.DOTGLOB) for entry in (first, second))
        else:
            assert not paths_in(first) & paths_in(second), (first, second)


def test_containment_agrees_with_enumerated_paths():
    for inner, outer in product(random_globs(2, 70), repeat=2):
        if proof := escapes(inner, outer):
            assert glob.globmatch(proof, inner, flags=glob.GLOBSTAR | glob.DOTGLOB)
            assert not glob.globmatch(proof, outer, flags=glob.GLOBSTAR | glob.DOTGLOB), (inner, outer)
        else:
            assert paths_in(inner) <= paths_in(outer), (inner, outer)


@pytest.mark.parametrize("seed", range(3))
def test_the_index_finds_just_what_trying_each_pair_finds(seed):
    rng = random.Random(seed)
    pieces = [*PIECES, "A.a", "src", "Src", "lib", "*", "..", "{i}", "x/", "."]
    entries = ["/".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(130)]
    index = PathIndex(owners_by_pattern(map(patterns, entries)))
    folded = [patterns(entry)[0].folded() for entry in entries]
    for entry, pattern in zip(entries, folded, strict=True):
        expected = [node for node, other in enumerate(folded) if common_path(pattern, other)]
        assert list(members(index.owners_meeting(patterns(entry)[0]))) == expected, entry
        holders = list(members(index.owners_holding(patterns(entry)[0])))
        assert all(common_path(folded[a], folded[b]) for a, b in combinations(holders[:12], 2)), entry
