"""Seeded plans of any size in each outline format, with the variety that real ones have. The tests use them too."""

import json
from random import Random


def speckit(chance: Random, size: int) -> dict[str, str]:
    lines = ["# Tasks: Sample", ""]
    for n in range(1, size + 1):
        if n % 5 == 1:
            lines += ["", f"## Phase {n // 5 + 1}: Part", ""]
        mark = chance.choice(["", "[P] ", "[P] [US1] "])
        waits = ", ".join(f"T{other:03}" for other in _earlier(chance, n))
        forms = [f" (depends on {waits})", f"\n  - Depends on: {waits}", f"\n  - Requires {waits}"] if waits else [""]
        files = chance.choice(["", f"\n  - Files: `src/p{n}.py`, `src/q{n}.py`"])
        lines.append(f"- [{chance.choice(' xX ')}] T{n:03} {mark}Write part {n}{chance.choice(forms)}{files}")
    return {"tasks.md": "\n".join([*lines, "", "## Notes", "- Commit often", ""])}


def kiro(chance: Random, size: int) -> dict[str, str]:
    lines, ids = ["# Implementation Plan", ""], []
    for n in range(size):
        if n % 4 == 0:
            lines += ["", f"- [ ] {n // 4 + 1}. Part"]
        ids.append(f"{n // 4 + 1}.{n % 4 + 1}")
        lines += [f"  - [ ]{chance.choice(['', '*'])} {ids[-1]} Write it", f"    - Create `src/p{n}.ts`"]
        lines += ["    - _Requirements: 1.1, 2.1_"]
        lines += [f"    - _Depends: {ids[n - 3]}_"] if n % 5 == 4 else []
    waves = ",\n".join(f"    {json.dumps({'id': n // 3, 'tasks': ids[n : n + 3]})}" for n in range(0, size, 3))
    lines += ["", "## Task Dependency Graph", "", "```json", "{", '  "waves": [', waves, "  ]", "}", "```"]
    return {".kiro/specs/a/tasks.md": "\n".join(lines)}


def openspec(chance: Random, size: int) -> dict[str, str]:
    lines = []
    for n in range(size):
        lines += ["", f"## {n // 4 + 1}. Part", ""] if n % 4 == 0 else []
        check = chance.choice(["", f" and verify `pytest t{n}.py` passes"])
        lines.append(f"- [{chance.choice(' x')}] {n // 4 + 1}.{n % 4 + 1} Add `src/p{n}.py`{check}")
    return {"openspec/changes/a/tasks.md": "\n".join(lines[1:]) + "\n"}


def superpowers(chance: Random, size: int) -> dict[str, str]:
    parts = [
        f"### Task {n}: Part {n}\n\n**Files:**\n- Create: `src/p{n}.py`\n- Modify: `src/app.py:{n}-{n + 9}`\n"
        f"- Test: `tests/test_p{n}.py`\n\n- [ ] **Step 1: Write the test**\n\n"
        f"```python\n# a comment\nassert p{n}()\n```\n\n"
        f"Run: `pytest tests/test_p{n}.py`\nExpected: PASS\n\n- [ ] **Step 2: Commit**\n\n```bash\ngit commit\n```\n"
        + chance.choice(["", "\n---\n"])
        for n in range(1, size + 1)
    ]
    return {"docs/superpowers/plans/a.md": "\n".join(["# Sample Implementation Plan\n", *parts])}


def bmad(chance: Random, size: int) -> dict[str, str]:
    lines, statuses = ["# Epics", ""], ["development_status:"]
    for n in range(size):
        epic, story = n // 4 + 1, n % 4 + 1
        lines += [f"## Epic {epic}: Part", ""] if story == 1 else []
        lines += [f"### Story {epic}.{story}: Do it", "", "As a user, I want it.", "", "**Acceptance Criteria:**", ""]
        lines += ["**Given** a form", "**When** it is sent", "**Then** it is kept", ""]
        statuses.append(f"  {epic}-{story}-do-it: {chance.choice(['done', 'backlog', 'ready-for-dev'])}  # kept")
    return {"plans/epics.md": "\n".join(lines), "work/sprint-status.yaml": "\n".join(statuses) + "\n"}


def outline(chance: Random, size: int) -> dict[str, str]:
    form = chance.choice(
        [
            "### Task {n}: Part\n**Depends on:** {waits} | **Files:** `src/p{n}.py`\n",
            "#### Task {n}: Part\n- **Dependencies**: {waits}\n- **Effort**: 2h\n- **Files**:\n  - `src/p{n}.py`\n",
            "{n}. **Part**\n   - Depends on: {waits}\n   - Files: src/p{n}.py",
            "{n}. Part (depends on {waits})\n   - Files: src/p{n}.py",
            "## Task {n}: Part\n\nFiles: `src/p{n}.py`\n",
        ]
    )
    waits = [", ".join(f"Task {other}" for other in _earlier(chance, n, least=1)) or "none" for n in range(size + 1)]
    parts = [form.format(n=n, waits=waits[n]).replace(" (depends on none)", "") for n in range(1, size + 1)]
    return {"plan.md": "\n".join(["# Plan\n", *parts])}


def _earlier(chance: Random, n: int, least: int = 0) -> list[int]:
    above = range(max(1, n - 6), n)
    return sorted(chance.sample(above, min(len(above), chance.randint(least, 2))))


GENERATORS = {each.__name__: each for each in (speckit, kiro, openspec, superpowers, bmad, outline)}
