"""The commands that take a review, and what they put into a link."""

import json
import os
import runpy
import sys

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


def test_a_named_format_is_part_of_both_kinds_of_link(run):
    fragment = run("link", "-", "--from", "csv", plan="id\na\n").stdout.partition("#")[2]
    assert snapshot.decode(fragment).source.format == "csv"
    link = run("share", "-", "--from", "csv", plan="id\na\n").stdout
    assert json.loads(run("reviews", "show", link).stdout)["revisions"][0]["format"] == "csv"


@pytest.mark.parametrize(
    ("arguments", "public", "may_save"),
    [
        (["plan.yaml"], "", True),
        (["plan.yaml"], BASE, False),
        (["plan.yaml", "--host", "::"], "", False),
        (["-"], "", False),
    ],
)
def test_only_a_private_server_may_write_to_its_plan(run, tmp_path, monkeypatch, arguments, public, may_save):
    (tmp_path / "plan.yaml").write_text("- {id: a}")
    monkeypatch.setattr(os, "environ", {"WORKGRAPH_SAVE": "1", "WORKGRAPH_PUBLIC_URL": public})
    monkeypatch.setattr(runpy, "run_module", lambda *_, **__: None)  # no server starts
    monkeypatch.setattr(sys, "argv", [])
    assert run("serve", *arguments, plan="- {id: a}").exit_code == 0
    assert ("WORKGRAPH_SAVE" in os.environ) is may_save
