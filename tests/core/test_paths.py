import random
from functools import cache
from itertools import combinations, product

import pytest
from wcmatch import glob

from workgraph.errors import ReadError
from workgraph.graph import members
from workgraph.paths import (
    PathIndex,
    common_path,
    covering,
    looks_like_path,
    owners_by_pattern,
    path_outside,
    patterns,
    patterns_of,
)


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
        ("packages/app-*", "packages/app-web/x.ts", "packages/app-web/x.ts"),
        ("src/Shop.Api", "src/**/*.cs", "src/Shop.Api/x.cs"),
        (".github", "**/*.yml", ".github/x.yml"),
        ("data/a.parquet", "**/*.py", None),
        ("**/*.test.*", "src/**/index.ts", None),
        ("src/**/*.[jt]s", "src/a.ts", "src/a.ts"),
        ("src/**/*.[jt]s", "src/a.cs", None),
        ("db/[0-9][0-9][0-9][0-9]_*.sql", "db/0031_a.sql", "db/0031_a.sql"),
        ("src/[!_]*.py", "src/_a.py", None),
        ("src/[!A-Z]*.py", "src/a.py", "src/a.py"),
        ("app/[id]/*.tsx", "app/i/a.tsx", None),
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


# Every entry ends in a file's name, so that none may be a folder and wcmatch's meaning is also ours.
NAMES = ["a.a", "a.b", "b.a", "b.b", "aa.a", "ab.a", "ab.b", "c.c", "a.c", "c.a", "c.b", "cc.a"]
FILES = ["*.a", "*.b", "a*.a", "?.a", "a?.*", "*b.*", "*.*", "*.[ab]", "[!a]*.a", "[a-b]?.b"]
PIECES = ["a.a", "a.b", "a*", "**", "**", *FILES]
UNIVERSE = ["/".join(path) for depth in (1, 2, 3) for path in product(NAMES, repeat=depth)]
FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.NEGATE


def random_globs(seed, amount):
    rng = random.Random(seed)
    entries = ("/".join([*rng.choices(PIECES, k=rng.randint(0, 2)), rng.choice(FILES)]) for _ in range(amount))
    return list(dict.fromkeys(entries))


@cache
def paths_in(entry):
    return set(glob.globfilter(UNIVERSE, entry, flags=FLAGS))


def test_overlap_agrees_with_enumerated_paths():
    for first, second in combinations(random_globs(1, 110), 2):
        if proof := meet(first, second):
            assert all(glob.globmatch(proof, entry, flags=FLAGS) for entry in (first, second))
        else:
            assert not paths_in(first) & paths_in(second), (first, second)


def test_containment_agrees_with_enumerated_paths():
    for inner, outer in product(random_globs(2, 70), repeat=2):
        if proof := escapes(inner, outer):
            assert glob.globmatch(proof, inner, flags=FLAGS)
            assert not glob.globmatch(proof, outer, flags=FLAGS), (inner, outer)
        else:
            assert paths_in(inner) <= paths_in(outer), (inner, outer)


def random_lists(seed, amount):
    rng, globs = random.Random(seed), random_globs(seed, 60)
    wide = ["**/*.*", "**/*.a", "a.a/**/*.*", "*/*.*", "*.*", "**/a*.a"]
    return [(rng.choice(wide), *("!" + each for each in rng.sample(globs + wide, 2))) for _ in range(amount)]


def test_lists_with_exclusions_agree_with_enumerated_paths():
    lists = random_lists(3, 45)
    for entries in lists[:10]:
        assert set(filter(covering(entries), UNIVERSE[::7])) == paths_in(entries).intersection(UNIVERSE[::7]), entries
    apart = within = 0
    for first, second in product(lists, repeat=2):
        ones, others = patterns_of(first), list(patterns_of(second))
        if proof := next(filter(None, (common_path(*pair) for pair in product(ones, others))), None):
            assert all(glob.globmatch(proof, entries, flags=FLAGS) for entries in (first, second)), (first, second)
        else:
            apart += 1
            assert not paths_in(first) & paths_in(second), (first, second)
        if proof := next(filter(None, (path_outside(one, others) for one in ones)), None):
            assert glob.globmatch(proof, first, flags=FLAGS), (first, second)
            assert not glob.globmatch(proof, second, flags=FLAGS), (first, second)
        else:
            within += 1
            assert paths_in(first) <= paths_in(second), (first, second)
    assert min(apart, within) > 100


def mixed_lists(rng):
    pieces = [*PIECES, "A.a", "src", "Src", "lib", "*", "..", "{i}", "x/", "."]
    entries = ["/".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(100)]
    return [[entry, "!" + rng.choice(entries)][: rng.choice([1, 1, 2])] for entry in entries]


def lists_from_templates(rng):
    """Many globs that differ in one segment take the index's shortcuts."""
    templates = ["p/*/{}/**", "**/t/{}*.ts", "p/a/{}.ts", "**/*{}.ts", "p/*/*{}*.ts", "p/{}?/**/*.ts"]
    return [[rng.choice(templates).format(f"f{rng.randrange(60)}")] for _ in range(170)]


@pytest.mark.parametrize(("make", "seed"), [(mixed_lists, 0), (mixed_lists, 1), (lists_from_templates, 0)])
def test_the_index_finds_just_what_trying_each_pair_finds(make, seed):
    listed = [pattern for entries in make(random.Random(seed)) for pattern in patterns_of(entries)]
    index = PathIndex(owners_by_pattern([pattern] for pattern in listed))

    @cache
    def meets(one, other):
        return common_path(one, other) or common_path(one.folded(), other.folded())

    for pattern in listed:
        expected = [node for node, other in enumerate(listed) if meets(pattern, other)]
        assert list(members(index.owners_meeting(pattern))) == expected, pattern
        holders = list(members(index.owners_holding(pattern)))
        assert all(meets(listed[a], listed[b]) for a, b in combinations(holders[:12], 2)), pattern
