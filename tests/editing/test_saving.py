import os
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from workgraph import EditError, load, save, update
from workgraph.api import change_files

TEXT = "# Café\r\n- id: a\r\n  kind: code\r\n"
DOCS = [{"id": "a", "kind": "docs"}]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "plan.yaml"
    path.write_bytes(TEXT.encode())
    return path


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_the_encoding_is_kept(path, mark, encoding):
    path.write_bytes((mark + TEXT).encode(encoding))
    save(plan := load(path), update(plan, DOCS))
    assert path.read_bytes() == (mark + TEXT.replace("code", "docs")).encode(encoding)


def test_a_link_is_followed_and_the_mode_kept(path):
    path.chmod(0o640)
    link = path.with_name("link.yaml")
    link.symlink_to(path.name)
    save(plan := load(link), update(plan, DOCS))
    assert (link.is_symlink(), load(path).tasks[0].kind, path.stat().st_mode & 0o777) == (True, "docs", 0o640)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def assert_refused(folder, plan, changes, says):
    before = contents(folder)
    with pytest.raises(EditError, match=says):
        save(plan, update(plan, changes))
    assert contents(folder) == before


def test_a_file_that_changed_is_left_alone(path):
    plan = load(path)
    path.write_text("- id: later\n")
    assert_refused(path.parent, plan, DOCS, "changed since it was read")


def test_text_that_the_encoding_cannot_hold_is_refused(path):
    path.write_bytes(TEXT.encode("cp1252"))
    assert_refused(path.parent, load(path), [{"id": "a", "kind": "日本"}], "UTF-8")


def test_a_plan_in_an_archive_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "plan.zip", "w") as archive:
        archive.writestr("plan.yaml", TEXT)
    assert_refused(tmp_path, load(tmp_path / "plan.zip"), DOCS, "Unpack it")


@pytest.fixture
def table(tmp_path):
    """A change of both its fields goes into two files."""
    (tmp_path / "project").mkdir()
    (tmp_path / "project/plan.csv").write_text("id,depends on\na,\nb,\n")
    return tmp_path / "project/plan.csv"


TWO_FILES = [{"id": "b", "dependsOn": ["a"], "duration": "1h"}]


def test_a_side_file_that_is_a_link_is_not_written_through(table, tmp_path):
    (tmp_path / "elsewhere").write_text("mine")
    table.with_name("plan.workgraph.yaml").symlink_to(tmp_path / "elsewhere")
    assert_refused(tmp_path, load(table), TWO_FILES, "outside the plan's folder")


def test_a_disk_that_fills_at_the_second_file_changes_neither(table, monkeypatch):
    room = [None]

    def fill(descriptor):
        if not room:
            raise OSError(28, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fill)
    assert_refused(table.parent, load(table), TWO_FILES, "No space left")


def test_a_killed_save_leaves_whole_files_and_the_next_one_clears_up(table):
    script = (
        "import os, sys, workgraph as w; rename = os.replace\n"
        "os.replace = lambda *paths: (rename(*paths), os.kill(os.getpid(), 9))\n"
        f"w.save(plan := w.load(sys.argv[1]), w.update(plan, {TWO_FILES}))"
    )
    assert subprocess.run([sys.executable, "-c", script, table]).returncode == -signal.SIGKILL
    assert len(list(table.parent.glob("*.tmp"))) == 1
    save(plan := load(table), update(plan, TWO_FILES))
    assert sorted(file.name for file in table.parent.iterdir()) == ["plan.csv", "plan.workgraph.yaml"]
    assert [(task.depends_on, bool(task.duration)) for task in load(table).tasks] == [((), False), (("a",), True)]


def test_writers_at_once_lose_nothing(tmp_path):
    (path := tmp_path / "plan.csv").write_text("id,depends on\n" + "".join(f"t{n},\n" for n in range(12)))

    def write(number):
        change_files(lambda: load(path), lambda plan: update(plan, [{"id": f"t{number}", "check": f"make t{number}"}]))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(12)))
    assert [task.check for task in load(path).tasks] == [(f"make t{number}",) for number in range(12)]
