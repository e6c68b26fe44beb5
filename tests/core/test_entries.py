import random

import pytest

import workgraph
from workgraph.model import Plan, Task
from workgraph.paths import covering, is_clearly_file, looks_like_path, read_entry

DRESSED = [
    "{} (new)",
    "{} (new, 40 lines)",
    "{} [NEW]",
    "[NEW] {}",
    "(new) {}",
    "{} *(modified)*",
    "{} - add the route",
    "{} — uses the helper in util.py",
    "{}: add the route",
    "{} # the handler",
    "{} to add the route",
    "{}:10",
    "{}:10-20",
    "{}:10-20,30-40",
    "{}:10:5",
    "{} lines 10-20",
    "{} (lines 10-20)",
    "{}#L10-L20",
    "{}::test_it",
    "{}:main()",
    "Create: {}",
    "create:{}",
    "Modify {}",
    "Create or modify {}",
    "Create/Modify: {}",
    "New file: {}",
    "Ändern: {}",
    "Backend code: {}",
    "M {}",
    "NEW — {}",
    "Backend - {}",
    "Create → {}",
    "Add to {}",
    "+ {}",
    "✅ {}",
    "- [ ] {}",
    "1. {}",
    "`{}`",
    "'{}'",
    "“{}”",
    "**`{}`**",
    "~~{}~~",
    "<code>{}</code>",
    "[{0}]({0})",
    "[the file]({})",
    "[{}]",
    "{}.",
    "{},",
    "- **Modify:** `{}:12-30` (the handler)",
    "Create `{}` with the routes",
]


FOR_FILES = ["{}(new)", "{}#install", "{}?", "**{}**"]
FILES = ["src/a.py", "README.md", "Makefile", "app/(shop)/[id]/page.tsx", "src/__init__.py", ".env"]


@pytest.mark.parametrize("path", [*FILES, "src/api", "src/api/", "**/*.py", "lib/**", "ui/*.{ts,tsx}"])
def test_dressing_is_shed(path):
    entries = [dress.format(path) for dress in DRESSED + FOR_FILES * (path in FILES)]
    wrong = {entry: read_entry(entry) for entry in entries if read_entry(entry) != ((path,), True)}
    assert not wrong


@pytest.mark.parametrize(
    "path",
    [
        *"src tests . .. * ** **/*.py *test* src/** src/*.[jt]s ui/*.{ts,tsx} out/{i}.json v?.md *.ts? .github".split(),
        *"app/[...slug]/page.tsx app/(shop) (shop) [id] [id].tsx routes/$id.tsx C:/x/a.py C#/a.cs src\\a.py".split(),
        *"!src/auth/** __tests__ __init__.py s3://bucket/key db:users 文档/说明.md src/ @types/ v1.2".split(),
        "My Notes.md",
        "docs/user guide.md",
        "docs/Terms and Conditions.md",
        "docs/Report (final) 2.pdf",
        "Assets/My Scripts/Player.cs",
        "backlog/task-1 - Add login.md",
        "ui/*.{ts, tsx}",
    ],
)
def test_a_path_is_left_as_it_is(path):
    assert read_entry(path) == ((path,), True)


@pytest.mark.parametrize(
    ("entry", "paths"),
    [
        ("src/old.py -> src/a.py", ["src/old.py", "src/a.py"]),
        ("a.py→b.py", ["a.py", "b.py"]),
        ("src/a.py+src/b.py&tests/", ["src/a.py", "src/b.py", "tests/"]),
        ("src/a.py/b.py", ["src/a.py", "src/b.py"]),
        ("src/a.ts/tsx", ["src/a.ts", "src/a.tsx"]),
        ("Modify: `a.c/.h`", ["a.c", "a.h"]),
        ("routes/+page.svelte, A+B.swift", ["routes/+page.svelte", "A+B.swift"]),
        ("vendor/chart.js/css/, next.js/a.js", ["vendor/chart.js/css/", "next.js/a.js"]),
        ("Rename `a.py` to `b.py`", ["a.py", "b.py"]),
        ("src/a.py => b.py", ["src/a.py", "src/b.py", "b.py"]),
        ("src/{old => new}/a.py", ["src/{old,new}/a.py"]),
        ("b.py (renamed from a.py)", ["b.py", "a.py"]),
        ("a.py (new), b.py:10; docs", ["a.py", "b.py", "docs"]),
        ("Create a.py and modify Makefile", ["a.py", "Makefile"]),
        ("`docs/user guide/a.md`", ["docs/user guide/a.md"]),
        ("Create: docs", ["docs"]),
        ("docs (new folder)", ["docs"]),
        ("**src/api/**", ["src/api/"]),
        ("tests/files -> tests/data", ["tests/files", "tests/data"]),
        ("tests (new)", ["tests"]),
        ("!`src/gen/` (generated)", ["!src/gen/"]),
        ("src/\\_\\_init\\_\\_.py", ["src/__init__.py"]),
        ("none", []),
        ("(none)", []),
        ("None (read-only)", []),
    ],
)
def test_the_paths_in_an_entry(entry, paths):
    assert read_entry(entry) == (tuple(paths), True)


@pytest.mark.parametrize(
    ("entry", "paths"),
    [
        *[(word, []) for word in "various TBD ? ... src/... src/…/a.py src/<name>.py $OUT/a.py ${dir}/a.py".split()],
        *[(word, []) for word in "src/{{name}}.py src/@(a|b).py !various".split()],
        ("several files", []),
        ("Fix bug", []),
        ("all files in src/api", []),
        ("a.py b.py", ["a.py", "b.py"]),
        ("src/api tests/a.py", ["src/api", "tests/a.py"]),
        ("tests for src/a.py", ["src/a.py"]),
        ("Tweak App.tsx", ["App.tsx"]),
        ("a.py and its tests", ["a.py"]),
        ("a.py (+ tests)", ["a.py"]),
        ("a.py, etc.", ["a.py"]),
        ("a.py, ...", ["a.py"]),
        ("`a.py`, registration in `src/cli.ts`", ["a.py", "src/cli.ts"]),
        ("a.py: add the route; b.py: call it", ["a.py", "b.py"]),
        ("src/ except src/a.py", ["src/"]),
        ("migration/schema test coverage", ["migration/schema"]),
        ("Tweak README.md", ["README.md"]),
        ("tests and src/a.py", ["src/a.py"]),
        ("!src/gen/, src/", []),
        ("a.py or b.py", ["a.py", "b.py"]),
        ("a.py (also touches b.py)", ["a.py", "b.py"]),
        ("a.py -> src/<name>.py", ["a.py"]),
    ],
)
def test_what_is_not_clearly_paths_says_so(entry, paths):
    assert read_entry(entry) == (tuple(paths), False)


def test_a_dressed_input_is_still_a_path():
    assert all(map(looks_like_path, ["`a.py` (from setup)", "Create: src/api", "docs/user guide.md"]))
    assert not any(map(looks_like_path, ["a report on src/a.py", "POST /api/users", "Create: docs", "N/A"]))


def test_files_and_what_may_be_a_folder():
    assert all(
        map(is_clearly_file, "a.parquet README.MD .env .env.test .npmrc Dockerfile.dev *.[jt]s *.test.*".split())
    )
    assert not any(map(is_clearly_file, "app-* .github Shop.Api Shop.API Shop.* v1.2 conf.d x.egg-info go".split()))


def test_a_list_covers_literal_names():
    covers = covering(["src/ (all of it)", "!src/gen/**", "src/gen/keep.py", "bin/run", "docs/*.md", "a.py"])
    assert all(map(covers, ["src/a.py", "src/gen/keep.py", "bin/run", "docs/{name}.md", "docs/*.md", "a.py"]))
    assert not any(map(covers, ["src/gen/a.py", "bin/runner", "docs/a.txt", "*", "?.py", "A.py", "docs"]))


UNCLEAR = ["tests for {}", "Tweak {}", "{} and its tests", "{} other.py", "{}, etc.", "{} or so", "see <{}>"]


def review(write_sets):
    """Each task's rivals and overlap answer, and the tasks with an entry that was not read."""
    analysis = workgraph.analyze(Plan(tuple(Task(id, write_set=entries) for id, entries in write_sets.items())))
    rivals = {id: set(analysis.relations.ids(analysis.relations.conflicts(node))) for node, id in enumerate(write_sets)}
    warned = {id for finding in analysis.findings if finding.rule == "not-read" for id in finding.tasks}
    return rivals, {id: analysis.answers(id).overlap.verdict for id in write_sets}, warned


@pytest.mark.parametrize("seed", range(40))
def test_a_dressed_plan_has_the_same_conflicts_or_a_warning(seed):
    rng = random.Random(seed)
    paths = ["src/a.py", "src/b_c.py", "src/api/", "src/api/x.ts", "docs/*.md", "docs/a.md", "lib/**", "lib/a.go"]
    paths += ["Makefile", ".env", "app/[id]/page.tsx", "README.md", "web/App.tsx", "ui/*.{ts,tsx}", "ui/a.ts"]
    clean = {id: tuple(rng.sample(paths, 2)) for id in "abcde"}
    dresses = DRESSED + UNCLEAR * (seed % 2)
    dressed = {id: tuple(rng.choice(dresses).format(path) for path in entries) for id, entries in clean.items()}
    (rivals, answers, _), (rivals_now, answers_now, warned) = review(clean), review(dressed)
    for id in clean:
        assert id in warned or rivals[id] - warned == rivals_now[id] - warned, dressed
        assert answers_now[id] != "pass" or (answers[id] == "pass" and not warned), dressed
