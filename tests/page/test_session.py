"""What a tab has open, through edits, reloads and links. No browser is needed."""

import json
import random
import zipfile
from dataclasses import dataclass, field
from io import BytesIO

import pytest

from workgraph.edits import SetField
from workgraph.formats import decode_files
from workgraph.model import Source
from workgraph.sharing.snapshot import Snapshot, encode
from workgraph.ui.session import Kept, Session
from workgraph.ui.state import arrival, packing
from workgraph.ui.state.returning import own_files

PLAN = "tasks:\n  - id: a\n  - id: b\n  - id: c\n"
TWO_PLANS = {"one.yaml": PLAN, "two.yaml": "tasks: [{id: z}]\n"}
TAGS = {tag: {"tasks": [{"id": n, "title": tag, "dependencies": []} for n in (1, 2)]} for tag in ("master", "next")}


@dataclass
class Notes(Kept):
    unsent: dict[int, str] = field(default_factory=dict)

    def holds_unsaved(self):
        return bool(self.unsent)


def opened(files, encoding="utf-8"):
    session, encodings = Session(), {}
    texts = decode_files({name: text.encode(encoding) for name, text in files.items()}, encodings)
    assert session.open_files(Source(texts), encodings)
    return session


def put(session, index, name, value):
    return session.try_edit(lambda plan: [SetField("tasks", index, name, value)])


def reloaded(old, link="", owner=""):
    session, (history, _) = Session(), packing.Packer().pack(old, "")
    greeting = arrival.Greeting(session.token, 1, fragment=link, history=history, place=arrival.place_of(old, ""))
    arrival.take_greeting(session, greeting, owner)
    return session


def story(session):
    drafts = [*session.past, session.draft, *session.future]
    return [(each.source, each.opened, each.link, each.unparsed, each.unsaved, each.upload.files) for each in drafts]


def titles(session):
    return [task.title for task in session.analysis.plan.tasks]


def test_each_plan_of_an_upload_keeps_its_edits_and_its_link():
    session = opened(TWO_PLANS)
    put(session, 0, "title", "First")
    session.mark_shared("?review=r", 1)
    session.choose("two.yaml")
    assert (session.draft.edited, session.draft.link, session.has_unsaved_work) == (False, "", False)
    put(session, 0, "title", "Second")
    session.choose("one.yaml")
    assert (titles(session)[0], session.draft.edited, session.draft.link) == ("First", False, "?review=r")
    session.mark_shared("?review=r", 2)
    assert session.has_unsaved_work  # the other plan's edit is in no review
    session.mark_downloaded()
    assert not session.has_unsaved_work


def test_two_tags_of_one_file_both_keep_their_edits_in_the_tool_s_format():
    session = opened({".taskmaster/tasks/tasks.json": json.dumps(TAGS, indent=2)})
    for tag in ("next", "master"):
        session.choose(tag)
        assert put(session, 1, "dependsOn", ["1"]) is put(session, 0, "duration", "1h") is None
    session = reloaded(session)
    session.choose("next")
    plan = session.analysis.plan
    assert (plan.format, plan.tasks[0].duration.amount, plan.tasks[1].depends_on) == ("taskmaster", 60, ("1",))
    contents = own_files(session.draft, plan).contents
    assert len(contents) == 3
    assert all(tag["tasks"][1]["dependencies"] for tag in json.loads(contents[".taskmaster/tasks/tasks.json"]).values())


def test_a_typed_write_set_is_no_guess():
    session = opened({"plan.yaml": "tasks: [{id: a, writeSet: [a.py], writeSetGuessed: true}]"})
    put(session, 0, "writeSet", ["b.py"])
    assert not session.analysis.plan.tasks[0].write_set_guessed


def test_what_a_format_cannot_hold_is_made_in_a_copy_on_request():
    session = opened({"tasks.json": json.dumps(TAGS)})
    assert put(session, 0, "id", "first step") and session.analysis.plan.format == "taskmaster"
    session.continue_in_copy()
    assert session.analysis.plan.tasks[0].id == "first step" and session.has_unsaved_work
    assert list(own_files(session.draft, session.analysis.plan).contents) == ["tasks-converted.yaml"]


def test_edits_that_only_undo_can_reach_count_as_unsaved():
    session = opened({"plan.yaml": PLAN})
    put(session, 0, "title", "Mine")
    session.open(Source(TWO_PLANS))
    assert session.has_unsaved_work
    session.undo()
    session.undo()
    assert not session.has_unsaved_work


def test_an_edit_is_merged_into_text_that_cannot_be_read_or_else_refused():
    session = opened({"plan.yaml": PLAN})
    session.retype("plan.yaml", PLAN.replace("id: c", "id: [c"))
    assert put(session, 0, "title", "Kept") is None
    assert "Mend or discard" in put(session, 2, "id", "d")
    session.retype("plan.yaml", session.draft.unparsed["plan.yaml"].replace("[c", "e"))
    assert [task.label for task in session.analysis.plan.tasks] == ["Kept", "b", "e"]


@pytest.mark.parametrize("seed", range(12))
def test_any_history_comes_back_whole_after_a_reload(seed):
    chance, session = random.Random(seed), opened(TWO_PLANS, "utf-16")
    steps = [
        lambda: put(session, 0, "title", chance.choice(["é", "😀", "plain", None])),
        lambda: session.choose(chance.choice(list(TWO_PLANS))),
        lambda: session.retype("one.yaml", chance.choice([PLAN, PLAN + "  - {", "[\ud800"])),
        lambda: session.open(Source(dict(TWO_PLANS)), link="#v1.x"),
        lambda: session.mark_downloaded(),
        lambda: session.undo(),
        lambda: session.redo(),
    ]
    for _ in range(25):
        chance.choice(steps)()
        before, session = session, reloaded(session) if chance.random() < 0.4 else session
        assert story(session) == story(before)
        assert session.draft.upload.encodings == before.draft.upload.encodings
        assert session.analysis.plan == before.analysis.plan


def test_a_step_costs_little_room_and_a_large_folder_gives_way_to_its_plan(monkeypatch):
    noise = random.Random(1).randbytes(30_000).hex()
    session = opened({"plan.yaml": f"{PLAN}# {noise}\n", "notes.md": noise[::-1] * 3})
    sizes = []
    for number in range(20):
        put(session, 0, "title", f"Title {number}")
        sizes.append(len(session.state(packing.Packer).pack(session, "")[0]))
    assert sizes[-1] - sizes[0] < 20 * 300
    monkeypatch.setattr(packing, "ROOM", 60_000)
    assert titles(again := reloaded(session))[0] == "Title 19" and list(again.draft.source.files) == ["plan.yaml"]
    monkeypatch.setattr(packing, "ROOM", 1_000)
    assert packing.Packer().pack(session, "") == (None, False)


def test_kept_states_come_back_to_their_owner_alone():
    session = opened({"plan.yaml": PLAN})
    session.state(Notes).unsent[3], session.tab = "Half a thought", "Review"
    again, stranger = reloaded(session), reloaded(session, owner="another account")
    assert again.has_unsaved_work and (again.state(Notes).unsent, again.tab) == ({3: "Half a thought"}, "Review")
    assert (stranger.draft, stranger.state(Notes)) == (None, Notes())


def test_another_link_opens_over_the_draft_and_a_bad_one_leaves_it():
    session = opened({"plan.yaml": PLAN})
    put(session, 0, "title", "Mine")
    link = "#" + encode(Snapshot(Source({"plan.yaml": "tasks: [{id: a, title: Theirs}]"})))
    linked, failed = reloaded(session, link), reloaded(session, link[:-9])
    assert (titles(linked), arrival.address_of(linked)) == (["Theirs"], link)
    linked.undo()
    assert titles(linked)[0] == titles(failed)[0] == "Mine"
    assert "cut short" in failed.problem and arrival.address_of(failed) is None


@pytest.mark.parametrize("damaged", ["", "[]", "7", "{", '{"owner": ""}', '{"owner": "", "versions": ["?"]}'])
def test_damaged_storage_is_passed_over(damaged):
    session = Session()
    arrival.take_greeting(session, arrival.Greeting(session.token, 1, history=damaged, place=damaged), "")
    assert session.greeted and not session.draft and not session.problem


def test_a_draft_of_the_first_release_survives_the_upgrade():
    source, first = (encode(Snapshot(Source({"plan.yaml": text}))) for text in (PLAN + "  - id: d\n", PLAN))
    kept = {"source": source, "opened": first, "link": "", "revision": None, "unparsed": "[", "owner": ""}
    draft = packing.unpack(json.dumps(kept), "").draft
    assert "id: d" in draft.source.files["plan.yaml"] and draft.unparsed == {"plan.yaml": "["}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_changed_files_come_back_under_their_paths_and_in_their_encoding(encoding):
    files = {f"plans/{name}": f"# Café\r\ntasks: [{{id: {name}}}]\r\n" for name in ("a.yaml", "b.yaml", "c.yaml")}
    session = reloaded(opened(files, encoding))
    for name in ("a.yaml", "c.yaml"):
        session.choose(name)
        put(session, 0, "title", "Thé")
    archive = zipfile.ZipFile(BytesIO(own_files(session.draft, session.analysis.plan).data()))
    assert archive.namelist() == ["plans/a.yaml", "plans/c.yaml"]
    assert archive.read("plans/c.yaml") == files["plans/c.yaml"].replace("}", ", title: Thé}").encode(encoding)


def test_a_file_that_outgrows_its_encoding_says_so_and_a_name_cannot_climb():
    session = opened({"../up/plan.yaml": "# Café\n" + PLAN}, "cp1252")
    put(session, 0, "title", "日本")
    returned = own_files(session.draft, session.analysis.plan)
    assert "日本" in returned.contents["up/plan.yaml"].decode() and "comes as UTF-8" in returned.notes[0]
