"""Who may reach the page: its own names, its own origin, the token, and no more often than a person would."""

import ipaddress
import secrets
import socket
import time
from collections import OrderedDict
from collections.abc import Mapping
from urllib.parse import urlencode, urlsplit

from gwr_ros.errors import InputError
from gwr_ros.viewer.settings import ViewerSettings

MIN_TOKEN_LENGTH = 16
_MAX_CLIENTS = 1024


class Access:
    def __init__(self, settings: ViewerSettings) -> None:
        self.host = settings.host.strip().strip("[]").lower()
        if not self.host:
            raise InputError("host is empty: give 127.0.0.1 for this machine alone, or 0.0.0.0 for the network")
        if 0 < len(settings.token) < MIN_TOKEN_LENGTH:
            raise InputError(f"token needs at least {MIN_TOKEN_LENGTH} characters; leave it empty to have one made")
        self._names = {_host_name(name) for name in settings.host_names.replace(",", " ").split()}
        if "" in self._names:
            raise InputError(f"host_names takes names with commas between them, not {settings.host_names!r}")
        self._on_network = not _is_loopback(self.host) or bool(self._names)
        self.token = settings.token or (secrets.token_urlsafe(MIN_TOKEN_LENGTH) if self._on_network else "")
        if self._on_network:
            machine = socket.gethostname().lower()
            self._names |= {self.host, machine, f"{machine.partition('.')[0]}.local"}

    def url(self, port: int) -> str:
        address = _address(self.host)
        host = socket.gethostname() if address and address.is_unspecified else self.host
        query = f"?{urlencode({'token': self.token})}" if self.token else ""
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}"

    def refusal(self, headers: Mapping[str, str]) -> str:
        """Why a request with these headers is not from the page, or nothing if it may be."""
        host = headers.get("Host", "").lower()
        name = _host_name(host)
        # Another site can point its own name at this machine, but it cannot be an address.
        if not (_is_loopback(name) or name in self._names or (self._on_network and _address(name))):
            return "The page is not served under this name. The viewer's parameter host_names adds names."
        origin = headers.get("Origin")
        is_foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        is_link = headers.get("Sec-Fetch-Dest") == "document"
        if is_foreign or (headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not is_link):
            return "Requests from other sites are refused."
        return ""

    def accepts(self, token: str) -> bool:
        return not self.token or secrets.compare_digest(_octets(token), _octets(self.token))


class RateLimit:
    """Allows each client `burst` requests at once and `rate` a second in the long run."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._credits: OrderedDict[object, tuple[float, float]] = OrderedDict()

    def allows(self, client: object = None) -> bool:
        now = time.monotonic()
        credit, then = self._credits.pop(client, (self._burst, now))
        credit = min(credit + (now - then) * self._rate, self._burst)
        allowed = credit >= 1
        self._credits[client] = (credit - allowed, now)
        if len(self._credits) > _MAX_CLIENTS:
            self._credits.popitem(last=False)
        return allowed


def _host_name(authority: str) -> str:
    """Without scheme or port. Empty if it is none."""
    try:
        parts = urlsplit(authority if "://" in authority else f"//{authority}")
    except ValueError:
        return ""
    return "" if "@" in authority else (parts.hostname or "").rstrip(".")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def _octets(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
