"""A real OpenID Connect provider for tests: Debian's Glewlwyd, on loopback, in a temporary folder."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest
from joserfc.jwk import RSAKey

from tests.dashboard import free_port, wait_until_listening
from tests.oidc import CLIENT, CLIENT_SECRET

USER, PASSWORD = "reviewer", "test-only-password"

_SHARE = Path("/usr/share/glewlwyd")
_SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
_SETTINGS = """\
port = {port}
bind_address = "127.0.0.1"
external_url = "http://127.0.0.1:{port}"
login_url = "login.html"
api_prefix = "api"
log_mode = "console"
cookie_secure = 0
static_files_path = "{folder}/webapp/"
static_files_mime_types = (
  {{extension = ".html" mime_type = "text/html"}},
  {{extension = ".css" mime_type = "text/css"}},
  {{extension = ".json" mime_type = "application/json"}}
)
user_module_path = "/usr/lib/glewlwyd/user"
client_module_path = "/usr/lib/glewlwyd/client"
user_auth_scheme_module_path = "/usr/lib/glewlwyd/scheme"
plugin_module_path = "/usr/lib/glewlwyd/plugin"
database = {{type = "sqlite3" path = "{folder}/provider.db"}}
"""


class Provider:
    def __init__(self, port, process):
        self.url, self._process = f"http://127.0.0.1:{port}", process
        self.metadata = f"{self.url}/api/oidc/.well-known/openid-configuration"
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def call(self, path, body, method="POST"):
        request = Request(f"{self.url}/api/{path}", json.dumps(body).encode(), {"Content-Type": "application/json"})
        request.method = method
        self._opener.open(request, timeout=60).close()

    def refuse(self, base):
        """Takes away the right to log people in from the workgraph server at `base`."""
        self.call(f"client/{CLIENT}", _client(base) | {"authorization_type": []}, "PUT")

    def stop(self):
        self._process.kill()
        self._process.wait()


def _client(base):
    return {
        "client_id": CLIENT,
        "name": "workgraph",
        "confidential": True,
        "client_secret": CLIENT_SECRET,
        "redirect_uri": [f"{base}oauth2callback"],
        "post_logout_redirect_uri": f"{base}oauth2callback",
        "scope": [],
        "authorization_type": ["code"],
        "token_endpoint_auth_method": ["client_secret_basic"],
    }


def _set_up(provider, base):
    key = RSAKey.generate_key(2048)
    parameters = {
        "iss": f"{provider.url}/api/oidc",
        "jwt-type": "rsa",
        "jwt-key-size": "256",
        "key": key.as_pem(private=True).decode(),
        "cert": key.as_pem(private=False).decode(),
        "access-token-duration": 3600,
        "refresh-token-duration": 3600,
        "code-duration": 600,
        "auth-type-code-enabled": True,
        "auth-type-refresh-enabled": True,
        "jwks-show": True,
        "pkce-allowed": True,
        "subject-type": "public",
        "name-claim": "mandatory",
        "email-claim": "mandatory",
        "allowed-scope": ["openid"],
        "session-management-allowed": True,
        "session-cookie-name": "provider-session",
        "session-cookie-expiration": 3600,
    }
    provider.call("auth/", {"username": "admin", "password": "password"})  # the defaults of a new database
    provider.call("mod/plugin/", {"module": "oidc", "name": "oidc", "display_name": "OIDC", "parameters": parameters})
    provider.call("client/", _client(base))
    person = {"username": USER, "password": PASSWORD, "name": "Reviewer", "email": "reviewer@example.com"}
    provider.call("user/", person | {"scope": ["openid", "g_profile"]})


@contextmanager
def glewlwyd(folder, base):
    """With one person, and one client for the workgraph server at `base`."""
    if not shutil.which("glewlwyd"):
        pytest.skip("This test needs Debian's `glewlwyd`.")
    port, settings, log = free_port(), folder / "provider.conf", folder / "provider.log"
    settings.write_text(_SETTINGS.format(port=port, folder=folder))
    shutil.copytree(_SHARE / "webapp", folder / "webapp", ignore=shutil.ignore_patterns("config.json"))
    shutil.copy(_SHARE / "templates/config.json", folder / "webapp")
    with closing(sqlite3.connect(folder / "provider.db")) as database:
        database.executescript("PRAGMA synchronous = OFF;" + _SCHEMA.read_text())
    with log.open("wb") as output:
        process = subprocess.Popen(["glewlwyd", "--config-file", settings], stdout=output, stderr=output)
    provider = Provider(port, process)
    try:
        wait_until_listening(port, process, log)
        _set_up(provider, base)
        yield provider
    finally:
        provider.stop()
