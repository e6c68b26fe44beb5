"""A small OpenID Connect provider for tests, on loopback. Its login page has a link for each account."""

import json
import secrets
import threading
import time
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

CLIENT, CLIENT_SECRET = "workgraph-test", "another-secret"


class _Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        address, issuer = urlsplit(self.path), self.server.issuer
        if address.path == "/authorize":
            asked = dict(parse_qsl(address.query))
            self._send("text/html", "".join(self._link(asked, account) for account in self.server.accounts))
        elif address.path == "/keys":
            self._send("application/json", json.dumps(KeySet([self.server.key]).as_dict(private=False)))
        else:
            places = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            metadata = {name: f"{issuer}/{path}" for name, path in places.items()}
            self._send("application/json", json.dumps({"issuer": issuer, **metadata}))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        now = int(time.time())
        claims = {"iss": self.server.issuer, "aud": CLIENT, "iat": now, "exp": now + 600}
        claims |= self.server.codes.pop(form["code"])
        token = jwt.encode({"alg": "RS256", "kid": self.server.key.kid}, claims, self.server.key)
        self._send("application/json", json.dumps({"access_token": "none", "token_type": "Bearer", "id_token": token}))

    def _link(self, asked, account):
        code = secrets.token_hex(8)
        self.server.codes[code] = {"sub": account["email"], "nonce": asked["nonce"], **account}
        back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
        return f'<p><a href="{escape(back)}">{escape(account["email"])}</a></p>'

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def provider(accounts):
    """Yields the address of its metadata. Each account is a mapping of claims, with an `email`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Provider) as server:
        server.issuer = f"http://127.0.0.1:{server.server_port}"
        server.accounts, server.codes, server.key = accounts, {}, RSAKey.generate_key(2048, auto_kid=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"{server.issuer}/.well-known/openid-configuration"
        finally:
            server.shutdown()


def secrets_for(base, metadata):
    """The text of secrets.toml for a server at `base`."""
    return f"""\
[auth]
redirect_uri = "{base}oauth2callback"
cookie_secret = "a-secret-for-this-test-alone"
client_id = "{CLIENT}"
client_secret = "{CLIENT_SECRET}"
server_metadata_url = "{metadata}"
"""
