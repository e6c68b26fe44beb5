import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.repository.repos import ALONE

PAGE = (Path(__file__).parents[2] / "docs/walkthrough.md").read_text(encoding="utf-8")
STEP = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ |```).*\n)*)", re.MULTILINE)


def test_the_whole_job_goes_as_the_page_shows(tmp_path):
    steps = STEP.findall(PAGE)
    script = "exec 2>&1\n" + "".join(re.sub("(?m)^> ", "", command) + "printf '\\0'\n" for command, _ in steps)
    identity = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    environment = os.environ | ALONE | identity | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
    assert len(steps) > 15
    for (command, shown), printed in zip(steps, done.stdout.split("\0")[:-1], strict=True):
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"{command}{printed}"
