"""A small plan in each tool's format, with the quirks that real ones have."""

import json

TASKMASTER = """{
  "private": {"tasks": [
    {"id": 1, "title": "Secret merger", "status": "pending", "dependencies": [], "subtasks": []}]},
  "empty": {"tasks": []},
  "master": {"tasks": [
    {"id": 1, "title": "Schema", "status": "done", "dependencies": [], "subtasks": [
      {"id": 1, "title": "Tables", "status": "pending", "dependencies": []}]},
    {"id": "2", "title": "Login", "status": "in-progress", "testStrategy": "Sign in", "dependencies": ["1"]},
    {"id": 3, "title": "Invites", "status": "pending",
     "dependencies": [2], "subtasks": [
      {"id": 3.1, "title": "Model", "status": "cancelled", "dependencies": []},
      {"id": 3.10, "title": "View", "status": "pending", "dependencies": [1]},
      {"id": 4, "title": "Mail", "status": "review", "dependencies": ["3.10"], "subtasks": [{"id": 1}]},
      {"id": 5, "title": "Docs", "status": "someday", "dependencies": [2]}]}],
    "metadata": {"projectName": "Team"}}
}
"""

GSD = {
    "phases/03-auth/03-01-PLAN.md": """---
phase: 03-auth
plan: 01
wave: 1
depends_on: [02-04]
files_modified: [app/[id]/page.tsx, src/*.{ts,tsx}]
must_haves:
  artifacts:
    - path: "src/db.ts"
      contains: "export\\s+\\w"
---
<objective>
Schema &amp; seeds

Purpose: storage
</objective>
<context>
@~/tools/summary.md
@docs/auth.md
</context>
<task><verify>
  <automated>cd app &amp;&amp; npm test 2>&1</automated>
</verify></task>
""",
    "phases/03-auth/03-01-SUMMARY.md": "# Done\nA secret remark.\n",
    "phases/03-auth/03-02-PLAN.md": """---
phase: 03-auth
plan: 02
wave: 1
depends_on:
  - 01
  - 03-09
files-modified:
  - src/app.ts (new)
autonomous: false
---
<objective>Login</objective>
<task><verify>
- `npm run build` succeeds
- The page shows a form
```bash
# start it
npm start
```
</verify></task>
""",
    "phases/03-auth/03-02-SUMMARY.md": "---\nstatus: halted\n---\nA secret remark.\n",
    "phases/03-auth/03-10-PLAN.md": "# Logout\n",
    "phases/03-auth/03-RESEARCH.md": "A secret remark.\n",
}

SPECKIT = """# Tasks: Invites
<!--
- [ ] T900 A sample
-->
## Phase 1: Setup
- [x] T001 Create the layout per plan.md
- [ ] T002 [P] Add invite.py in src/models/
- [ ] **T003** [P] Serve GET /invites in `src/api.py` (depends on T002)
- [ ] Remember to celebrate

## Phase 2: User Story 1 - Send
**Independent Test**: Send an invite
- [X] T004 [US1] Write the mail
- [ ] T005 [US1] Send it
  - Files: `src/mail.py`, `src/queue.py`
  - Depends on: T001-T003 (can run in parallel with T006)

## Phase 3: User Story 2 - Accept
- [ ] T006 [P] [US2] Add the form
- [ ] T007 [P] [US2] Add the route

## Phase 4: Polish
- [ ] T008 Update README.md
```
- [ ] T901 An example
```

## Dependencies
- **User Story 2 (P2)**: Can start after Setup - May integrate with US1
- T006 before T007
"""


def issue(id, kind="task", status="open", links=(), **more):
    dependencies = [{"issue_id": id, "depends_on_id": target, "type": type} for type, target in links]
    fields = {"id": id, "title": id.upper(), "status": status, "priority": 1, "issue_type": kind}
    return json.dumps({**fields, "dependencies": dependencies, **more}) + "\n"


BEADS = (
    issue("a", estimated_minutes=90, assignee="Author", acceptance_criteria="It works")
    + issue("epic", "epic", links=[("blocks", "a"), ("blocks", "b")])
    + issue("b", links=[("parent-child", "epic"), ("related", "c")])
    + issue("c", status="hooked", links=[("parent-child", "epic"), ("blocks", "external:x:y")])
    + issue("d", links=[("waits-for", "epic"), ("blocks", "gone")])
    + issue("gone", status="tombstone")
    + issue("idea", "epic")
    + '{"_type":"memory","value":"A secret remark."}\n'
)

CCPM = {
    "epics/pay/008.md": "---\nname: Cards: part one\nstatus: closed\ndepends_on: []\n---\n- **Hours**: 2-4 (rough)\n",
    "epics/pay/010.md": """---
name: Refunds
status: in-progress
depends_on: [8, "#11", 099]  # numbers
parallel: true
conflicts_with: [012, 77]
hours: 5
---
## Acceptance Criteria
- [ ] A refund arrives

## Details
- Files: `src/{refund.py, ledger.py}`, tests in `tests/`
""",
    "epics/pay/011.md": "",
    "epics/pay/012.md": "---\nstatus: open\ndepends_on: []\nparallel: false\nconflicts_with: [10]\n---\n# Receipts\n",
    "epics/pay/010-analysis.md": "---\nissue: 10\ntitle: Refunds\n---\nA secret remark.\n",
    "epics/pay/epic.md": "---\nname: Payments\nstatus: backlog\n---\nA secret remark.\n",
}

BACKLOGMD = {
    "backlog/config.yml": 'project_name: "Shop"\nstatuses: ["To Do", "Shipped"]\nremark: A secret remark.\n',
    "backlog/tasks/task-2 - Cart.md": "---\nid: task-2\ntitle: Cart\nstatus: To Do\nassignee: @dev\n"
    "dependencies: [TASK-01, 3]\nmodified_files: []\n---\n",
    "backlog/tasks/task-2.1 - Total.md": """---
id: task-2.1
title: >-
  Total: with
  tax
status: In Progress
type: feature
dependencies: []
modified_files:
  - src/cart.ts
---
## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 It adds up
<!-- AC:END -->
""",
    "backlog/tasks/task-3 - Logo.md": "---\nid: task-3\ntitle: Logo\nstatus: Shipped\n---\n",
    "backlog/tasks/task-4 - Stray.md": "A secret remark.\n",
    "backlog/tasks/readme.md": "A secret remark.\n",
    "backlog/completed/task-1 - Start.md": "---\nid: task-1\ntitle: Start\nstatus: To Do\n---\n",
    "backlog/decisions/decision-1 - Db.md": "---\nid: decision-1\ntitle: Db\nstatus: accepted\n---\n",
}

CREWAI = """# The crew
brief: {description: Ask, expected_output: A brief, agent: lead}
news:
  description: Search
  expected_output: Notes
  async_execution: true
papers: {description: Search, expected_output: Notes, async_execution: true}
draft: {description: Write, expected_output: A draft, output_file: out/text.md}
title: {description: Name it, expected_output: A title, context: [brief]}
edit: {description: Edit, expected_output: A text, context: [title], output_file: out/text.md}
send: {description: Send, expected_output: A receipt, context: [in_python]}
"""

MERMAID = """


---
title: Launch
---
%%{init: {"theme": "dark"}}%%
flowchart LR
  1.1["Plan #quot;A#quot;<br/>& design"] --> b(API) & c[(Store)]:::hot
  subgraph ship [Ship it]
    d{Review} -- approved --> e([Tag (v1)])
  end
  b -->|done| d; c -.-> ship
  ship ==> f@{ shape: rect, label: "Tell, all" }
  g -->|depends on| f
  g ~~~ b
  g <--> c
  style b fill:#eee,stroke:#333
"""

CREW_JSONC = """{
  // The crew
  "name": "Desk", "agents": ["writer"],
  "tasks": [
    {"name": "ask", "description": "See https://example.com/*,]", "expected_output": "Notes", "context": []},
    {"name": "look", "description": "Look", "expected_output": "Notes", "context": [], /* none */},
    {
      "name": "write", "description": "Write", "expected_output": "A text",
      "context": ["ask",], // and no more
      "agent": "writer"
      // "async_execution": true
    },
  ],
}
"""

SPECKITTY = {
    "kitty-specs/001-cart/tasks.md": "# Tasks\nA secret remark.\n",
    "kitty-specs/001-cart/tasks/WP01-model.md": """---
work_package_id: WP01
title: Model
dependencies: []
lane: planned
owned_files:
- src/model/**
create_intent: [src/model/cart.py]
agent: "some:model"
---
## Definition of Done
- `pytest tests/model` passes
""",
    "kitty-specs/001-cart/tasks/WP02-page.md": (
        "---\nwork_package_id: WP02\ndependencies:\n- WP01\nlane: doing\n---\n# Page\n"
    ),
    "kitty-specs/001-cart/wps.yaml": """work_packages:
  - id: WP02  # the page
    dependencies: [WP01]
    owned_files: [src/page.py]
  - {id: WP03, title: Docs, dependencies: [WP02], owned_files: [docs/**]}
""",
    "kitty-specs/001-cart/status.events.jsonl": (
        '{"wp_id": "WP01", "to_lane": "approved", "at": "2026-02-02", "reason": "A secret remark."}\n'
        '{"wp_id": "WP01", "to_lane": "in_progress", "at": "2026-02-01"}\n'
        '{"wp_id": "WP03", "to_lane": "blocked", "at": "2026-02-01"}\n'
    ),
}

CURSOR = """---
name: Search
overview: Not valid: YAML
todos:
  - id: index
    content: Create the index in src/index.ts
    status: completed
  # the rest
  - id: box
    content: "Add the box: src/Box.tsx"
    status: in_progress
    dependencies:
      - index
  - {id: docs, content: Describe it, status: pending, dependencies: [index]}
isProject: false
---
```mermaid
flowchart LR
  UI --> API --> UI
```
"""


def story(number, priority, passes=False, **more):
    criteria = [f"Create src/part{number}.ts", "Typecheck passes"]
    fields = {"title": f"Part {number}", "acceptanceCriteria": criteria, "priority": priority, "passes": passes}
    return {"id": f"US-{number}", **fields, **more}


RALPH = json.dumps(
    {
        "project": "Shop",
        "userStories": [story(1, 10), story(2, 2, notes="Mind the tax"), story(3, 3, True), story(4, 11)],
    },
    indent=2,
)


def claude_task(id, blocks=(), blocked_by=(), status="pending", description=""):
    fields = {"subject": f"Part {id}", "description": description, "status": status, "owner": "helper"}
    return json.dumps({"id": id, **fields, "blocks": list(blocks), "blockedBy": list(blocked_by)}, indent=2)


CLAUDE = {
    "list/1.json": claude_task("1", blocks=["2"], description="Files to create:\n- `src/a.py`\n\nThen test."),
    "list/2.json": claude_task("2", status="in_progress"),
    "list/3.json": claude_task("3", status="deleted"),
    "list/10.json": claude_task("10", blocked_by=["2", "7"]),
}


def github_issue(number, body="", state="OPEN", **more):
    url = f"https://github.com/acme/shop/issues/{number}"
    return {"number": number, "title": f"Part {number}", "body": body, "state": state, "url": url, **more}


GITHUB = json.dumps(
    [
        github_issue(1, state="CLOSED"),
        github_issue(
            2, "Blocked by #1. See #3.\r\n\r\n## Acceptance criteria\r\n- It works", milestone={"title": "v1"}
        ),
        github_issue(3, blockedBy={"nodes": [{"number": 2}], "totalCount": 1}, parent={"number": 4}),
        github_issue(4, labels=[{"name": "status: blocked"}]),
    ],
    indent=1,
)

SAMPLES = {
    "speckitty": SPECKITTY,
    "cursor": {"search.plan.md": CURSOR},
    "ralph": {"prd.json": RALPH},
    "claude": CLAUDE,
    "github": {"issues.json": GITHUB},
    "taskmaster": {"tasks.json": TASKMASTER},
    "gsd": GSD,
    "speckit": {"tasks.md": SPECKIT},
    "beads": {"issues.jsonl": BEADS},
    "ccpm": CCPM,
    "backlogmd": BACKLOGMD,
    "crewai": {"tasks.yaml": CREWAI},
    "mermaid": {"plan.mmd": MERMAID},
}
