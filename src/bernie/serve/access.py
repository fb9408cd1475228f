"""Who may ask: the API key, and the checks that keep other web sites away from a local server."""

import hmac
import ipaddress
import re
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from bernie.serve.options import ServeOptions

PUBLIC = ("/", "/page.css", "/page.js", "/health", "/openapi.json")


class Access:
    def __init__(self, options: ServeOptions, local: bool) -> None:
        self.key, self.local = options.api_key, local
        self.proxies = {_name(host) for host in options.allow_host}
        self.names = self.proxies | {options.host.lower()}

    def check(self, method: str, path: str, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        # A site can point its own name at 127.0.0.1, and then reads answers as its own.
        if self.local and not is_loopback(name := _name(host)) and name not in self.names:
            raise HTTPException(403, f"This server is not {name:.80}. Name it with --allow-host.")
        site = (origin or "").partition("://")[2]
        if origin is not None and site != host and _name(site) not in self.proxies:
            raise HTTPException(403, "Pages of other sites may not call this server.")
        if self.key and path not in PUBLIC:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode(), self.key.encode())
            if not right or scheme.lower() != "bearer":
                message = "Send the API key, as the header Authorization: Bearer KEY."
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        # A browser lets any page post a form or plain text, but asks us before it posts JSON.
        kind = headers.get("content-type", "").partition(";")[0].strip().lower()
        if method == "POST" and kind != "application/json":
            raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")


@lru_cache(16)
def is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _name(host: str) -> str:
    """Without the port, or the brackets of an IPv6 address."""
    return re.sub(r":\d*$", "", host).strip("[]").lower()
