"""Real repositories to test on."""

import json
import os
import subprocess
from pathlib import Path

import workgraph

ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Repo:
    def __init__(self, root, files=None):
        self.root = Path(root)
        if files is not None:
            self.root.mkdir(parents=True, exist_ok=True)
            self.git("init", "-b", "main")
            self.commit("Start", files)

    def git(self, *arguments, check=True):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
        command = ["git", "-C", self.root, *identity, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=os.environ | ALONE)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip() if check else done.returncode

    def write(self, files):
        """None deletes a file, and anything but text is written as JSON."""
        for name, content in files.items():
            if content is None:
                self.git("rm", "-rq", "--", name)
            else:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def commit(self, subject, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", subject)

    def branch(self, name, files, start="main", subject="Work"):
        self.git("checkout", "-b", name, start)
        self.commit(subject, files)
        self.git("checkout", "main")

    def worktree(self, folder, *options):
        self.git("worktree", "add", *options, folder)
        return Repo(self.root / folder)

    def contents(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def verify(self, plan="plan.json", **options):
        return workgraph.report(workgraph.verify(workgraph.load(self.root / plan), self.root, **options))


def raised(report):
    return {(each["rule"], *sorted(each["tasks"])) for each in report["findings"] if each["severity"] != "info"}
