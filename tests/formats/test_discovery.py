import codecs
import json
import os

import pytest

from tests.formats.shapes import DIAGRAM, NATIVE, edges, read, workbook, zipped
from workgraph.errors import ReadError
from workgraph.formats import FORMAT_NAMES, decode_files, decode_text, files_at, load, read_bytes, read_source
from workgraph.model import Source


def tag(title):
    return {"tasks": [{"id": 1, "title": title, "status": "pending", "dependencies": [], "subtasks": []}]}


NO_PLANS = {
    "package.json": '{"name": "x", "dependencies": {"id": "1"}, "files": ["a.js"]}',
    "turbo.json": '{"tasks": {"build": {"dependsOn": ["^build"], "outputs": ["dist/**"]}}}',
    "Taskfile.yml": "version: 3\ntasks:\n  build: {deps: [lint], cmds: [make]}\n",
    ".github/workflows/ci.yml": "name: CI\njobs:\n  test:\n    needs: [lint]\n    steps:\n      - {id: a, run: make}\n",
    ".pre-commit-hooks.yaml": "- {id: lint, name: Lint, entry: lint, files: py}\n",
    "data/users.csv": "id,name,email\n1,Author,author@example.com\n",
    "data/users.json": '[{"id": 1, "name": "Author"}]',
    "docs/options.md": "---\nid: options\n---\n| ID | Name |\n|-|-|\n| 1 | Colour |\n",
    "node_modules/x/plan.yaml": NATIVE,
    "logo.png": "\x00\x01",
}
PLANS = {
    ".taskmaster/tasks/tasks.json": json.dumps({"master": tag("Public"), "later": tag("Private")}, indent=1),
    "README.md": DIAGRAM,
    "plan.yaml": NATIVE.replace("\n", "\r\n"),
    "specs/one/tasks.md": "- [ ] T001 First\n- [ ] T002 Second\n",
    "specs/two/tasks.md": "- [ ] T001 Other\n",
}
CHOICES = (
    "plan.yaml",
    "tasks.json (master)",
    "tasks.json (later)",
    "one/tasks.md",
    "two/tasks.md",
    "README.md (block 1)",
)


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.fixture(params=["folder", "zip", "upload"])
def project(request, tmp_path):
    files = NO_PLANS | PLANS
    if request.param == "folder":
        return files_at(save(tmp_path, files))
    files = {f"build/{name}": text.encode() for name, text in files.items()}
    return {"project.zip": zipped(files)} if request.param == "zip" else files


def test_a_file_that_may_not_be_read_is_named(tmp_path, monkeypatch):
    save(tmp_path, dict.fromkeys(["01-01-PLAN.md", "01-02-PLAN.md"], "---\nwave: 1\n---\n<objective>A</objective>\n"))
    monkeypatch.setattr(os, "access", lambda path, _: "01-02" not in os.fspath(path))  # chmod would not stop root
    [finding] = load(tmp_path).findings
    assert (finding.rule, finding.location.file) == ("not-read", "01-02-PLAN.md")
    assert "permission" in finding.message


def test_the_plans_of_a_project(project):
    plan = read_bytes(project)
    assert (plan.choices, plan.source.choice, plan.findings) == (CHOICES, "plan.yaml", ())
    assert list(plan.source.files.values()) == [PLANS["plan.yaml"]]


@pytest.mark.parametrize("choice", CHOICES)
def test_each_choice_reads_again_from_its_own_source(project, choice):
    plan = read_source(Source(decode_files(project), choice))
    again = read_source(plan.source)
    assert (plan.source.choice, len(plan.source.files), again) == (choice, 1, plan)
    assert [task.location for task in again.tasks] == [task.location for task in plan.tasks]
    assert plan.format in FORMAT_NAMES
    assert ("Private" in str(read_source(plan.source, cut=True).source)) == (choice == "tasks.json (later)")


@pytest.mark.parametrize(
    ("wanted", "choice"),
    {"later": 2, "tasks.json": 1, "two": 4, "specs/two/tasks.md": 4, "readme.md": 5}.items(),
)
def test_a_tag_may_be_a_plain_name(project, wanted, choice):
    assert read_bytes(project, wanted).source.choice == CHOICES[choice]


@pytest.mark.parametrize(
    ("wanted", "says"), [("nope", "no plan called.*plan.yaml.*later"), ("tasks.md", "one/.* or .*two/")]
)
def test_an_unknown_or_ambiguous_tag_lists_the_choices(project, wanted, says):
    with pytest.raises(ReadError, match=says):
        read_bytes(project, wanted)


def test_a_project_without_a_plan(tmp_path):
    save(tmp_path / "project", NO_PLANS | {"env/pyvenv.cfg": "", "env/lib/plan.yaml": NATIVE})
    save(tmp_path / "elsewhere", {"plan.yaml": NATIVE})
    (tmp_path / "project/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "project/link.yaml").symlink_to(tmp_path / "elsewhere/plan.yaml")
    with pytest.raises(ReadError, match=r"No plan was found.*YAML.*Excel.*Task Master"):
        load(tmp_path / "project")


@pytest.mark.parametrize(
    "text",
    [
        NO_PLANS["package.json"],
        NO_PLANS[".github/workflows/ci.yml"],
        "colour,size\nred,3\n",
        "- milk\n- eggs",
        "[1, 2]",
    ],
)
def test_a_file_that_is_no_plan(text):
    with pytest.raises(ReadError, match=r"No plan was found.*id column"):
        read(text, "plan.yaml")


def test_one_bad_file_does_not_hide_the_rest():
    plan = read_bytes({"a.yaml": b"tasks:\n- id: [a\n", "b.xlsx": b"PK\x03\x04", "c.yaml": NATIVE.encode()})
    assert list(edges(plan)) == ["a", "b"]
    assert [(note.rule, *note.location) for note in plan.findings] == [
        ("import-note", "b.xlsx", None),
        ("not-read", "a.yaml", 2),
    ]


def test_a_diagram_does_not_stand_in_for_a_damaged_plan():
    with pytest.raises(ReadError, match=r"plan\.yaml:2: This is not valid YAML"):
        read_bytes({"plan.yaml": b"tasks:\n- id: [a\n", "README.md": DIAGRAM.encode()})


def test_a_workbook_in_an_archive():
    data = zipped({"plans/q1.xlsx": workbook({"Tasks": [["id", "deps"], ["a"]]}), "__MACOSX/plans/._q1.xlsx": "\0"})
    assert list(read_bytes({"upload": data}).source.files) == ["plans/q1.xlsx/Tasks"]


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\x81\x8d", "not text"),
        (NATIVE.encode("utf-16-le"), "Save it as UTF-8"),
        (b"\xd0\xcf\x11\xe0", "Save it as XLSX"),
        (zipped({"plan.yaml": NATIVE})[:-30], "damaged"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
        (zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), "OpenDocument.*Save it as XLSX"),
    ],
    ids=range(7),
)
def test_bytes_that_cannot_be_read(data, says):
    with pytest.raises(ReadError, match=f"^upload: .*{says}"):
        read_bytes({"upload": data})


def test_a_missing_file(tmp_path):
    with pytest.raises(ReadError, match=r"nowhere\.yaml: No such file"):
        load(tmp_path / "nowhere.yaml")


@pytest.mark.parametrize("title", ["Plain", "é", "Größe prüfen", "It’s “done” – €5", "25 µm ±1", "👩‍🔧 检查 Зела"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF8, "utf-8"),
        (b"\xff\xfe", "utf-16-le"),
        (b"\xfe\xff", "utf-16-be"),
    ],
)
def test_text_decodes_right_and_encodes_to_the_same_bytes(title, mark, encoding):
    title = title.encode(encoding, "replace").decode(encoding)
    data = mark + f"id;title\r\n1;{title}\r\n".encode(encoding)
    text, found = decode_text(data)
    plan = read_bytes({"plan.csv": data})
    assert (text.encode(found), plan.tasks[0].title, plan.source.files) == (data, title, {"plan.csv": text})


def test_plain_text_may_gain_any_letter():
    assert decode_text(b"- id: a")[1] == "utf_8"


@pytest.mark.parametrize("plain_rows", [0, 500])
@pytest.mark.parametrize(
    ("title", "encoding"),
    [("設計", "cp932"), ("编写测试", "gbk"), ("Проверка", "cp1251"), ("Błąd", "cp1250"), ("Größe", "cp1252")],
)
def test_an_assumed_encoding_is_named(title, encoding, plain_rows):
    data = ("id;title\n" + "".join(f"t{n};Plain\n" for n in range(plain_rows)) + f"last;{title}\n").encode(encoding)
    try:
        plan = read_source(Source(decode_files({"plan.csv": data})))
    except ReadError as error:
        assert encoding == "cp932" and "Save it as UTF-8" in error.cause
        return
    [note] = plan.findings
    assert f'Windows-1252, which gives "{plan.tasks[-1].title}"' in note.message
    assert note.location == ("plan.csv", plain_rows + 2)


def test_only_the_files_of_the_plan_get_a_note_on_their_encoding():
    files = {"plan.csv": "id,deps\nGröße,\n".encode(), "notes.txt": "Größe".encode("cp1252")}
    assert read_bytes(files).findings == ()
