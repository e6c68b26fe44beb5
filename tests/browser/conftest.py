from urllib.parse import urlsplit

import pytest

from tests.dashboard import CHROMIUM, Visitor, chromium, serving


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("The browser tests need `chromium` on PATH, such as Debian's.")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def visit(browser):
    """Opens an address as a new person. No visit may crash, show an exception, or request anything of another host."""
    visitors = []

    def visit(url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        exceptions = visitor.page.get_by_test_id("stException").count()
        visitor.context.close()
        hosts = {urlsplit(url).hostname for url in visitor.requests if url.startswith("http")}
        assert hosts <= {"localhost", "127.0.0.1"}
        assert not visitor.crashes
        assert not exceptions


@pytest.fixture
def user(visit, server):
    return visit(server.url)
