"""A real PostgreSQL for tests: on loopback, on a free port, in a temporary folder."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "test-only-password"


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = self._url("postgres")

    def _url(self, database):
        return f"postgresql://workgraph:{PASSWORD}@127.0.0.1:{self._port}/{database}"

    def _run(self, program, *arguments):
        # PostgreSQL refuses to run as root.
        account = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
        command = [self._programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, timeout=120, **account)
        assert done.returncode == 0, done.stdout + done.stderr

    def initialise(self):
        (self._folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "postgres")
        login = ("--username=workgraph", "--pwfile=password", "--auth=scram-sha-256")
        self._run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self):
        settings = f"-p {self._port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--log=log", "-o", settings)

    def stop(self):
        if (self._folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=fast")

    def new_database(self):
        """The URL of an empty database."""
        import psycopg

        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)


@contextmanager
def postgres_server():
    """Yields a running `Server`, which a test may stop and start again. Skips the test where there is none."""
    pytest.importorskip("psycopg", reason="the postgres extra is not installed")
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not installed:
        pytest.skip("PostgreSQL is not installed (apt-get install postgresql)")
    with tempfile.TemporaryDirectory(prefix="workgraph-postgres-") as folder:
        server = Server(installed[-1].parent, Path(folder))
        server.initialise()
        try:
            server.start()
            yield server
        finally:
            server.stop()


@contextmanager
def postgres_url():
    """Yields the URL of an empty database on a server of its own."""
    with postgres_server() as server:
        yield server.url
