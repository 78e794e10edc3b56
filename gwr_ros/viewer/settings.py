"""Where the page is served, and to whom."""

from dataclasses import dataclass

from gwr_ros.settings import Settings, setting

DEFAULT_PORT = 8750


@dataclass(frozen=True)
class ViewerSettings(Settings):
    host: str = setting("127.0.0.1", "The address to listen on; any but loopback, such as 0.0.0.0, needs the token")
    port: int = setting(DEFAULT_PORT, "0 takes a free port, and so does the default if it is taken", 0, 65535)
    host_names: str = setting("", "More names of the page, such as a proxy's, with commas between; needs the token")
    token: str = setting("", "At least 16 characters; empty makes a new one at each start where one is needed")
    synthetic: bool = setting(False, "Say on the page that the actor is synthetic")
