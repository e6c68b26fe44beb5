import pytest
from click.testing import CliRunner

from workgraph.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command in an empty folder, with a plan on standard input if one is given."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, plan=None: CliRunner().invoke(
        main, list(map(str, arguments)), plan, catch_exceptions=False
    )
