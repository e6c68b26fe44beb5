import json
import os
import pty
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from workgraph.cli import console
from workgraph.cli.server import streamlit_options
from workgraph.sharing import snapshot

CONFLICT = "# ours\n- {id: a, writeSet: [x.py]}\n- {id: b, writeSet: [x.py]}\n"
TAGS = json.dumps(
    {tag: {"tasks": [{"id": 1, "title": f"secret of {tag}", "subtasks": []}]} for tag in ("master", "side")}, indent=1
)


@pytest.mark.parametrize(
    ("plan", "options", "status"),
    [("- {id: a}", [], 0), ("- {id: a}", ["--strict"], 1), (CONFLICT, [], 1), ("just words", [], 2), ("", [], 2)],
)
def test_exit_status(run, plan, options, status):
    result = run("check", "-", *options, plan=plan)
    assert result.exit_code == status
    assert bool(result.stderr) == (status == 2) != bool(result.stdout)


def test_an_unreadable_file_names_its_cause_and_line(run):
    Path("plan.yaml").write_text("- id: a\n  writeSet: [*.ts]\n")
    assert run("check", "plan.yaml").stderr.startswith("plan.yaml:2: ")
    assert "No such file" in run("check", "missing.yaml").stderr


def test_the_tag_that_was_taken_is_named_with_the_others(run):
    assert run("check", "-", plan=TAGS).stderr == 'Took "master". With --tag you can take "side".\n'
    report = json.loads(run("check", "-", "--tag", "side", "--format", "json", plan=TAGS).stdout)
    assert report["tasks"][0]["title"] == "secret of side"


def test_agents_and_all(run):
    plan = "- {id: a, status: done}\n- {id: b}\n- {id: c}\n- {id: d}"
    report = json.loads(run("check", "-", "--format", "json", "--agents", 2, "--all", plan=plan).stdout)
    assert (report["scope"], report["estimate"]["schedule"]["finish"]) == ("all", 2)


def test_a_terminal_is_never_sent_the_plans_control_characters(run):
    plan = json.dumps({"title": "\x1b]0;x\x07", "tasks": [{"id": "a\x1b[2J\n\x9b\u202e", "dependsOn": ["\x1b[31m"]}]})
    output = run("check", "-", plan=plan).stdout
    assert not set(output) & set("\x1b\x07\x9b\u202e")
    assert r"a\x1b[2J\n" in output


def test_fix_prints_or_saves_and_then_settles(run):
    Path("plan.yaml").write_bytes(CONFLICT.replace("\n", "\r\n").encode("utf-16"))
    printed = run("fix", "plan.yaml").stdout
    assert printed.startswith("# ours") and "dependsOn: [a]" in printed
    assert run("fix", "plan.yaml", "--write").stdout == ""
    assert Path("plan.yaml").read_bytes().decode("utf-16") == printed.replace("\n", "\r\n")
    assert "Nothing can be fixed" in run("fix", "plan.yaml", "--write").stderr


def test_fix_keeps_a_plan_in_its_own_format(run):
    Path("plan.csv").write_text(table := "id;files;after\na;x.py;\nb;x.py;\n")
    fixed = table.replace("b;x.py;", "b;x.py;a")
    assert run("fix", "plan.csv").stdout == fixed
    assert run("fix", "plan.csv", "--diff").stdout.endswith("-b;x.py;\n+b;x.py;a\n")
    assert Path("plan.csv").read_text() == table
    assert "Blocked (1 error" in run("fix", "plan.csv", "--write").stderr
    assert Path("plan.csv").read_text() == fixed


def test_update_shows_a_diff_and_the_verdicts_and_saves_only_when_asked(run):
    Path("plans").mkdir()
    Path("plans/tasks.json").write_text(TAGS)
    shown = run("update", "plans/tasks.json", "-", plan="- {id: 1, inputs: []}")
    assert "+++ b/plans/tasks.workgraph.yaml" in shown.stdout and not Path("plans/tasks.workgraph.yaml").exists()
    assert "Incomplete (5 answers unknown) → Incomplete (4 answers unknown)." in shown.stderr
    refused = run("update", "plans/tasks.json", "-", "--write", plan="- {id: 1, inputs: []}\n- {id: 77, inputs: []}")
    assert (refused.exit_code, os.listdir("plans")) == (2, ["tasks.json"])  # noqa: PTH208
    assert (
        "Saved plans/tasks.workgraph.yaml"
        in run("update", "plans", "-", "--write", plan="- {id: 1, inputs: []}").stderr
    )
    assert "Lacks: writeSet, outputs, check" in run("suggest", "plans/tasks.json", "--format", "prompt").stdout


def test_next_stays_short_and_says_why_a_task_cannot_start(run):
    plan = json.dumps(
        [{"id": f"t{n}", "writeSet": [f"{n}.py"], "dependsOn": [f"t{n - 500}"] * (n >= 500)} for n in range(1000)]
    )
    assert len(run("next", "-", "--format", "json", plan=plan).stdout) < 4000
    refused = run("next", "-", "--task", "t700", plan=plan)
    assert (refused.exit_code, refused.stdout) == (1, '"t700" waits for "t200".\n')


def test_a_finding_names_its_file_from_the_working_directory(run):
    Path("plans/sub").mkdir(parents=True)
    Path("plans/sub/p.yaml").write_text(CONFLICT)
    for path in ("plans/sub/p.yaml", "plans", "."):
        assert json.loads(run("check", path, "--format", "json").stdout)["findings"][0]["file"] == "plans/sub/p.yaml"


@pytest.mark.parametrize("form", ["yaml", "json", "csv"])
def test_an_export_reads_back_with_the_same_findings(run, form):
    exported = run("export", "-", "--to", form, plan=CONFLICT).stdout
    report = json.loads(run("check", "-", "--format", "json", plan=exported).stdout)
    assert (report["format"], [finding["path"] for finding in report["findings"]]) == (form, ["x.py"])


def test_without_graphviz_it_says_how_to_install_it(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    svg, html = (run("export", "-", "--to", form, plan=CONFLICT) for form in ("svg", "html"))
    assert (svg.exit_code, html.exit_code) == (2, 0)
    assert "apt install graphviz" in svg.stderr and "apt install graphviz" in html.stderr
    assert "both write x.py" in html.stdout


def test_a_link_holds_only_the_chosen_tag_and_stores_nothing(run, tmp_path):
    result = run("link", "-", "--tag", "side", "--base-url", "https://plans.example.com/wg", "--agents", 3, plan=TAGS)
    base, _, fragment = result.stdout.strip().partition("#")
    shared = snapshot.decode(fragment)
    assert (base, shared.agents) == ("https://plans.example.com/wg/", 3)
    assert "secret of side" in shared.source.files["stdin"] and "secret of master" not in shared.source.files["stdin"]
    assert list(tmp_path.iterdir()) == []


def test_a_long_link_points_to_a_review(run):
    plan = json.dumps([{"id": os.urandom(20).hex()} for _ in range(200)])
    assert "workgraph share" in run("link", "-", plan=plan).stderr


def test_share_revise_list_show_and_delete(run, tmp_path):
    shared = run("share", "-", plan=CONFLICT)
    assert str(tmp_path / "reviews.db") in shared.stderr and "only on this machine" in shared.stderr
    [review] = parse_qs(urlsplit(shared.stdout.strip()).query)["review"]
    assert run("share", "-", "--review", review, plan="- {id: z}").stdout == shared.stdout
    assert f"{review}  " in run("reviews", "list").stdout
    revisions = json.loads(run("reviews", "show", review).stdout)["revisions"]
    assert [(r["number"], r["files"]) for r in revisions] == [(1, {"stdin": CONFLICT}), (2, {"stdin": "- {id: z}"})]
    assert run("reviews", "delete", review).exit_code == 0
    assert run("reviews", "show", review).exit_code == 2


def test_a_team_server_answers_to_its_public_name(monkeypatch):
    monkeypatch.setenv("WORKGRAPH_PUBLIC_URL", "https://plans.example.com/wg")
    options = streamlit_options("0.0.0.0", None)
    assert {"--server.allowedHosts=plans.example.com", "--server.baseUrlPath=wg"} <= set(options)
    assert "--server.allowedHosts=0.0.0.0" not in options


def test_slow_work_shows_progress_on_a_terminal(monkeypatch):
    screen, terminal = pty.openpty()
    with open(terminal, "w") as stderr, monkeypatch.context() as patch:  # noqa: PTH123
        patch.setattr(sys, "stderr", stderr)
        with console.working("Analysing"):
            shown = os.read(screen, 100)
    os.close(screen)
    assert shown.startswith(b"\rAnalysing")


def test_the_command_and_the_api_never_import_the_pages_libraries(tmp_path):
    (tmp_path / "plan.yaml").write_text(CONFLICT)
    script = """
import sys
from pathlib import Path
from workgraph.cli import main
for command in ("check", "check --format markdown", "fix", "export --to html", "link", "share"):
    try:
        main([*command.split(), "plan.yaml"])
    except SystemExit as stop:
        assert stop.code in (0, 1)
assert not {"streamlit", "pandas", "numpy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


def process(*arguments, plan, **options):
    call = [Path(sys.executable).with_name("workgraph"), *arguments]
    return subprocess.run(call, input=plan, text=True, **{"capture_output": True} | options)


def test_the_process_writes_all_of_a_long_report_before_it_ends():
    tasks = [{"id": f"t{number}", "writeSet": ["a.py"]} for number in range(2000)]
    done = process("check", "-", "--format", "json", plan=json.dumps(tasks))
    assert (done.returncode, len(json.loads(done.stdout)["tasks"]), done.stdout[-1]) == (1, 2000, "\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full.")
def test_a_full_disk_is_a_refusal_and_no_verdict():
    with Path("/dev/full").open("wb") as full:
        done = process("check", "-", plan="- id: a", capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, "The output could not be written: No space left on device.\n")
