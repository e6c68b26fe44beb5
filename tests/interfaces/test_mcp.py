"""The SDK's own client, on the real command."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.repository.repos import Repo
from workgraph import load
from workgraph.mcp_server import Tools

COMMAND = ["-c", "from workgraph.cli import run; run()", "mcp", "plan.yaml"]
PLAN = "# mine\n- {id: db, writeSet: [db/], outputs: [db/schema.sql]}\n- {id: api, writeSet: [db/schema.sql]}\n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/plan.yaml").write_text(PLAN)
    return tmp_path / "project"


def connect(project):
    return Client(StdioServerParameters(command=sys.executable, args=COMMAND, cwd=project))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def test_an_agent_plans_and_leads(project):
    async def session():
        async with connect(project) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["update"]
            assert all(each["description"] for tool in tools for each in tool.input_schema["properties"].values())

            draft = await call(client, "check", text="- {id: a, inputs: [], outputs: [a.py], writeSet: [a.py]}")
            assert (draft["verdict"], draft["missing"]) == ("incomplete", [{"id": "a", "lacks": ["check"]}])
            large = await call(client, "check", text=json.dumps([{"id": n, "dependsOn": ["x"]} for n in range(300)]))
            assert len(json.dumps(large)) < 6000 and "offset=15" in large["moreFindings"]

            assert (await call(client, "check"))["findings"][0]["place"] == "plan.yaml:2"
            assert (await call(client, "suggest"))["tasks"][0]["outputs"][0]["value"] == "db/schema.sql"
            assert "+" in (await call(client, "update", changes=[], fix=True, dry_run=True))["diff"]
            assert (project / "plan.yaml").read_text() == PLAN
            fixed = await call(client, "update", changes=[{"id": "db", "status": "completed"}], fix=True)
            assert fixed["findings"] == [] and (project / "plan.yaml").read_text().startswith("# mine\n")
            assert [task["id"] for task in (await call(client, "next"))["tasks"]] == ["api"]

            repo = Repo(project, {})
            repo.branch("api", {"db/schema.sql": "", "stray.py": ""})
            repo.git("worktree", "add", "../outside", "api")
            (project.parent / "outside/secret.txt").touch()
            verified = await call(client, "verify")
            assert (verified["ok"], verified["work"][0]["stray"]) == (False, ["stray.py"])
            assert "lies outside" in json.dumps(verified) and "secret" not in json.dumps(verified)
            assert "no branch" in await refusal(client, "verify", base="--output=x")

    asyncio.run(session())


def test_bad_arguments_and_other_folders_are_refused(project):
    (outside := project.parent / "secret.yaml").write_text("- id: secret\n")
    (project / "link.yaml").symlink_to(outside)
    (project / "up").symlink_to(project.parent)

    async def session():
        async with connect(project) as client:
            for plan in ("../secret.yaml", str(outside), "link.yaml", "up/secret.yaml", ".."):
                for tool in ("check", "suggest", "next", "verify"):
                    assert "outside" in await refusal(client, tool, plan=plan)
                assert "outside" in await refusal(client, "update", plan=plan, changes=[{"id": "secret", "kind": "x"}])
            assert "secret" not in json.dumps(await call(client, "check", plan="."))
            assert "No such file" in await refusal(client, "check", plan="gone.yaml")
            assert "not both" in await refusal(client, "check", plan="plan.yaml", text="- id: a")
            assert "agents" in await refusal(client, "next", agents=0)
            assert "changes" in await refusal(client, "update")
            assert 'no task "web"' in await refusal(client, "update", changes=[{"id": "web", "status": "done"}])

    asyncio.run(session())
    assert (outside.read_text(), (project / "plan.yaml").read_text()) == ("- id: secret\n", PLAN)


def test_two_agents_that_update_at_once_lose_nothing(project):
    (project / "plan.yaml").write_text("".join(f"- id: t{number}\n" for number in range(20)))

    async def session():
        async with connect(project) as one, connect(project) as other:
            updates = [
                call((one, other)[n % 2], "update", changes=[{"id": f"t{n}", "status": "done"}]) for n in range(20)
            ]
            await asyncio.gather(*updates)

    asyncio.run(session())
    assert {task.status for task in load(project / "plan.yaml").tasks} == {"completed"}


def test_an_answer_follows_the_plan_and_the_repository(project, monkeypatch):
    monkeypatch.chdir(project)
    tools = Tools("plan.yaml")

    def rules():
        return [finding["rule"] for finding in tools.check()["findings"]]

    assert rules() == rules() == ["write-conflict"]
    (project / "plan.yaml").write_text("- {id: a, inputs: [config/local.env]}\n")
    assert rules() == []
    repo = Repo(project, {".gitignore": "*.env\n"})
    assert rules() == rules() == ["missing-path"]
    repo.write({"config/local.env": ""})
    assert rules() == []
