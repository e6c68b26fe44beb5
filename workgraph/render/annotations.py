"""Findings for a pull request's diff: SARIF 2.1.0, and GitHub's workflow commands."""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from workgraph.model import Finding
from workgraph.render.text import printable
from workgraph.rules import RULES


@cache
def _from_root(file: str) -> str:
    """The path from the root of the repository that holds the file, or else as it is."""
    path = Path(file).parent.resolve() / Path(file).name
    root = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    return path.relative_to(root).as_posix() if root else file


def to_sarif(findings: Sequence[Finding], plan_file: str) -> str:
    """`plan_file` stands in for a finding that has no place, since code scanning shows none without."""
    rules = [RULES[id] for id in dict.fromkeys(finding.rule for finding in findings)]
    driver = {
        "name": "workgraph",
        "version": version("workgraph"),
        "rules": [
            {"id": rule.id, "shortDescription": {"text": rule.summary}, "defaultConfiguration": _level(rule.severity)}
            for rule in rules
        ],
    }
    results = [_result(finding, plan_file) for finding in findings]
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}, indent=1) + "\n"


def _level(severity: str) -> dict[str, str]:
    return {"level": severity.replace("info", "note")}


def _result(finding: Finding, plan_file: str) -> dict[str, Any]:
    file, line = finding.location
    # In a SARIF message, braces mark a placeholder and `[…](…)` a link.
    text = re.sub(r"[{}]", r"\g<0>\g<0>", finding.message)
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text
    place = {"artifactLocation": {"uri": quote(_from_root(file or plan_file))}, "region": {"startLine": line or 1}}
    return {
        "ruleId": finding.rule,
        **_level(finding.severity),
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }


def to_github(findings: Sequence[Finding], plan_file: str) -> str:
    lines = []
    for finding in findings:
        file, line = finding.location
        title = f"{finding.rule}: {RULES[finding.rule].summary}"
        place = f"file={_property(_from_root(file or plan_file))},line={line or 1},title={_property(title)}"
        lines.append(f"::{finding.severity.replace('info', 'notice')} {place}::{_data(finding.message)}\n")
    return "".join(lines)


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


WRITERS = {"sarif": to_sarif, "github": to_github}
