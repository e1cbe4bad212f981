"""An OpenID Connect provider on loopback, which vouches for whatever its form is given."""

import json
import secrets
import time
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

from support.servers import serving

CLIENT_ID, CLIENT_SECRET = "workbench", "client-secret-for-tests"

TENANT = "11111111-2222-3333-4444-555555555555"

_FORM = """<!doctype html><link rel="icon" href="data:,"><form method="post">
<label>Email <input name="email"></label> <label>Full name <input name="name"></label>
<label><input type="checkbox" name="verified"> Verified</label> <button>Continue</button></form>"""


@contextmanager
def oidc_provider(entra=False):
    """Yields the address of its discovery document. As Entra, it is one tenant's v2.0 endpoint."""
    key, grants = RSAKey.generate_key(2048, {"kid": "only"}), {}
    tenant = f"/{TENANT}/v2.0" if entra else ""

    class Provider(BaseHTTPRequestHandler):
        def do_GET(self):
            documents = {
                f"{tenant}/.well-known/openid-configuration": {
                    "issuer": issuer + tenant,
                    "authorization_endpoint": f"{issuer}/authorize",
                    "token_endpoint": f"{issuer}/token",
                    "jwks_uri": f"{issuer}/keys",
                    "id_token_signing_alg_values_supported": ["RS256"],
                },
                "/keys": {"keys": [key.as_dict(private=False)]},
            }
            self.answer(200, documents.get(self.path, _FORM))

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            if self.path == "/token":
                self.issue_token(form["code"])
                return
            asked, code = dict(parse_qsl(urlsplit(self.path).query)), secrets.token_hex()
            grants[code] = {"sub": form["email"], "nonce": asked["nonce"], "name": form.get("name", "")}
            grants[code] |= self.vouching(form["email"], "verified" in form)
            self.answer(
                303, "", Location=f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )

        def vouching(self, email, verified):
            if not entra:
                return {"email": email, "email_verified": verified}
            return {"tid": TENANT, "ver": "2.0", "email": email, "preferred_username": email, "xms_edov": verified}

        def issue_token(self, code):
            if self.headers["Authorization"] != f"Basic {b64encode(f'{CLIENT_ID}:{CLIENT_SECRET}'.encode()).decode()}":
                self.answer(401, {"error": "invalid_client"})
                return
            claims = grants.pop(code) | {"iss": issuer + tenant, "aud": CLIENT_ID, "iat": int(time.time())}
            token = jwt.encode({"alg": "RS256", "kid": "only"}, claims | {"exp": claims["iat"] + 600}, key)
            self.answer(200, {"access_token": secrets.token_hex(), "token_type": "Bearer", "id_token": token})

        def answer(self, status, content, **headers):
            is_page = isinstance(content, str)
            self.send_response(status)
            for name, value in {"Content-Type": "text/html" if is_page else "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((content if is_page else json.dumps(content)).encode())

        def log_message(self, *_):
            pass

    with serving(Provider) as issuer:
        yield f"{issuer}{tenant}/.well-known/openid-configuration"
