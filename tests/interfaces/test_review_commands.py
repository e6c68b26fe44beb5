"""The commands that take a review, and what they put into a link."""

import json

import pytest

from workgraph.formats import read_source
from workgraph.sharing import snapshot

BASE = "https://plans.example.com/wg/"


@pytest.mark.parametrize("form", ["{}", "{}&revision=1&tab=Review#verdict", " <{}>.\n"])
def test_a_whole_link_names_its_review(run, form):
    link = run("share", "-", "--base-url", BASE, plan="- {id: a}").stdout.strip()
    given = form.format(link)
    assert run("share", "-", "--review", given, plan="- {id: b}").stdout.strip() == link
    assert len(json.loads(run("reviews", "show", given).stdout)["revisions"]) == 2
    assert run("reviews", "delete", given).exit_code == 0
    assert "This command looked in the SQLite file" in run("reviews", "show", given).stderr


@pytest.mark.parametrize("link", [BASE, BASE + "#v1.abc", BASE + "?review=", "http://[?tab=Graph"])
def test_another_kind_of_link_is_refused_and_starts_no_review(run, link):
    result = run("share", "-", "--review", link, plan="- {id: a}")
    assert (result.exit_code, "no review link" in result.stderr) == (2, True)
    assert run("reviews", "list").stdout == ""


def test_a_link_to_the_second_of_two_bare_tags_opens(run, tmp_path):
    tags = {tag: {"tasks": [{"id": 1, "title": f"Task of {tag}", "dependencies": []}]} for tag in ("master", "side")}
    (tmp_path / "tasks.json").write_text(json.dumps(tags))
    source = snapshot.decode(run("link", "tasks.json", "--tag", "side").stdout.partition("#")[2]).source
    assert [task.title for task in read_source(source).tasks] == ["Task of side"]
    assert "Task of master" not in str(source)
