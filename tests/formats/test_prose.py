import pytest

from workgraph.formats.shared.prose import created_files, guess_paths, listed_files


@pytest.mark.parametrize(
    ("entries", "label", "written", "created", "read"),
    [
        (["- Create: `a.py`", "- Modify: `b.py:10-20`", "- Test: `c.py`"], "files", "a.py b.py c.py", "a.py", ""),
        (["`a.py` (new), `b.py` (existing), c.py (read only)"], "files", "a.py b.py", "a.py", "c.py"),
        (["- a.py", "- b.py (modify)", "- src/*.py"], "files to create", "a.py b.py src/*.py", "a.py", ""),
        (["- a.py"], "files to create/modify", "a.py", "", ""),
        (["- Create:", "  - a.py", "- Modify:", "  - b.py"], "files", "a.py b.py", "a.py", ""),
        (["- Modify: `a.py` (the", "  flag)", "  - Add a test", "- b.py"], "files", "a.py b.py", "", ""),
        (["- Reference: `a.py`", "- No source edits"], "files", "", "", "a.py"),
        (["- Modify: `a.py` — new flag", "- various"], "files", "a.py various", "", ""),
    ],
)
def test_a_labelled_list_of_files(entries, label, written, created, read):
    assert listed_files(entries, label)[:3] == tuple(tuple(each.split()) for each in (written, created, read))


@pytest.mark.parametrize(
    ("sentence", "files"),
    [
        ("- Create `src/a.ts` with a default export", ("src/a.ts",)),
        ("Create the User model in src/user.py, like src/team.py", ("src/user.py",)),
        ("Create user.py in src/models/", ("src/models/user.py",)),
        ("Create tests for `src/a.ts`", ()),
        ("Create fixtures in tests/*.json", ()),
        ("Update src/a.ts to create b.ts", ()),
    ],
)
def test_a_file_to_create(sentence, files):
    assert created_files(sentence) == files


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Test GET /tags/{id} and https://example.com/a.html with Node.js and/or user.save", ()),
        ("Add the page (app/(shop)/[id]/page.tsx).", ("app/(shop)/[id]/page.tsx",)),
        ("Edit **src/a.py:12** and [b](../b.md), using src/c.py", ("src/a.py",)),
        ("Write a Dockerfile, .gitignore and `src/**/*.{ts,tsx}`", ("src/**/*.{ts,tsx}", "Dockerfile", ".gitignore")),
        ("Add a model in src/models/ (it reads config.yaml)", ()),
        ("`a/x.py` (create), `a/y.py` (read only)", ("a/x.py",)),
        ("Edit src/.../a.py", ("src/**/a.py",)),
        ("`src/models/`", ("src/models/",)),
    ],
)
def test_guessing_paths(text, paths):
    assert guess_paths(text) == paths
