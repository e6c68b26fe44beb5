import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
SETTINGS = ".streamlit/config.toml"


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_wheel_holds_every_file_of_the_package(unpacked_wheel):
    assert files_in(unpacked_wheel / "workgraph") == files_in(ROOT / "workgraph")


def test_both_ways_to_start_have_the_same_safe_settings():
    text = (ROOT / SETTINGS).read_text()
    assert text == (ROOT / "workgraph/ui/launcher" / SETTINGS).read_text()
    settings = tomllib.loads(text)
    assert settings["server"]["address"] == "localhost"
    assert settings["browser"]["gatherUsageStats"] is False
    assert settings["client"]["showErrorDetails"] == "none"


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if "==" in line]
    pins = {pin.name: next(iter(pin.specifier)).version for pin in map(Requirement, lines)}
    for wanted in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["test"][1:]]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
