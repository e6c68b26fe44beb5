from contextlib import closing

import platformdirs
import pytest

from tests.postgres import postgres_server
from tests.sharing.samples import AUTHOR, plan
from workgraph.sharing.backends import backend_for
from workgraph.sharing.store import Store


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Stands in for the user's own, on every platform."""
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name, **_: tmp_path / "data" / name)
    monkeypatch.delenv("WORKGRAPH_DATABASE_URL", raising=False)
    monkeypatch.delenv("WORKGRAPH_PUBLIC_URL", raising=False)
    return tmp_path / "data"


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/reviews.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def store(url):
    with closing(Store(url)) as store:
        yield store


@pytest.fixture
def review_id(store):
    return store.create("Invites", plan(), AUTHOR).id


@pytest.fixture
def engine(url):
    """A way into the database that goes round the store."""
    engine = backend_for(url).engine
    yield engine
    engine.dispose()
