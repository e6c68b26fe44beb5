import os

import pytest

from tests.editing.samples import text_of
from workgraph.editing.applying import apply_edits
from workgraph.editing.saving import save_in_place
from workgraph.edits import SetField
from workgraph.errors import EditError
from workgraph.formats import load

TEXT = "# Café\r\n- id: a\r\n  kind: code\r\n"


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
    path.write_bytes(original := (mark + TEXT).encode(encoding))
    save_in_place(path, original, text_of(apply_edits(load(path), [SetField("tasks", 0, "kind", "docs")])))
    assert path.read_bytes() == (mark + TEXT.replace("code", "docs")).encode(encoding)


def test_a_link_is_followed_and_the_mode_kept(path):
    path.chmod(0o640)
    link = path.with_name("link.yaml")
    link.symlink_to(path.name)
    save_in_place(link, TEXT.encode(), "- id: b\n")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "- id: b\n", 0o640)


def assert_refused(path, original, text, says):
    before = path.read_bytes()
    with pytest.raises(EditError, match=says):
        save_in_place(path, original, text)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_a_file_that_changed_is_left_alone(path):
    assert_refused(path, b"- id: earlier\n", "- id: b\n", "changed since it was read")


def test_text_that_the_encoding_cannot_hold_is_refused(path):
    path.write_bytes(TEXT.encode("cp1252"))
    assert_refused(path, path.read_bytes(), "- id: 日本\n", "UTF-8")


def test_a_full_disk_loses_nothing(path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    assert_refused(path, TEXT.encode(), "- id: b\n", "No space left")
