import os

import pytest
from hypothesis.internal.conjecture import providers


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """No test may reach the reviews or the settings of whoever runs it."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("WORKGRAPH_DATABASE_URL", f"sqlite:///{tmp_path / 'reviews.db'}")
    for name in ("WORKGRAPH_PUBLIC_URL", "WORKGRAPH_ALLOWED_EMAILS", "WORKGRAPH_PLAN"):
        monkeypatch.delenv(name, raising=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("WORKGRAPH_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"This test may not be skipped here. {report.longrepr}"
    return report


# Hypothesis also draws on the constants of whichever modules are loaded, so its cases would depend on the tests' order.
providers._get_local_constants = providers.Constants
