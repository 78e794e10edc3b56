"""The rules of who may reach the page. Nothing here opens a socket."""

import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros.errors import InputError
from gwr_ros.viewer.access import Access, RateLimit
from gwr_ros.viewer.settings import ViewerSettings


def access(**settings):
    return Access(ViewerSettings(**settings))


@pytest.mark.parametrize("host", ["127.0.0.1:8750", "localhost:9000", "LOCALHOST", "[::1]:8750"])
def test_the_default_serves_this_machine_without_a_token(host):
    assert access().url(8750) == "http://127.0.0.1:8750/"
    assert not access().refusal({"Host": host, "Origin": f"http://{host}"})


@pytest.mark.parametrize(
    "host", ["", "other.example", "localhost.other.example", "127.0.0.1.example", "a@localhost", "192.0.2.7", "["]
)
def test_other_host_names_are_refused(host):
    assert "name" in access().refusal({"Host": host})


@pytest.mark.parametrize("origin", ["http://other.example", "null", "", "http://localhost:1", "http://localhost"])
def test_other_origins_are_refused(origin):
    assert "other sites" in access().refusal({"Host": "localhost:8750", "Origin": origin})


def test_another_site_may_link_to_the_page_but_not_embed_it():
    foreign = {"Host": "localhost", "Sec-Fetch-Site": "cross-site"}
    assert not access().refusal(foreign | {"Sec-Fetch-Dest": "document"})
    assert access().refusal(foreign | {"Sec-Fetch-Dest": "iframe"})


@pytest.mark.parametrize(
    "settings", [{"host": "0.0.0.0"}, {"host": "::"}, {"host": "192.0.2.7"}, {"host_names": "robot.example"}]
)
def test_every_opening_to_the_network_needs_a_new_token(settings):
    opened = access(**settings)
    assert opened.url(80).endswith(f"?token={opened.token}")
    assert opened.accepts(opened.token)
    assert not opened.accepts("")
    assert not opened.accepts(access(**settings).token)


def test_on_the_network_only_addresses_and_the_robots_names_are_served():
    opened = access(host="0.0.0.0", host_names=" Robot.example:443, https://proxy.example/")
    for host in ("192.0.2.7:8750", socket.gethostname(), "robot.example", "proxy.example:8443"):
        assert not opened.refusal({"Host": host})
    assert opened.refusal({"Host": "other.example"})


@pytest.mark.parametrize("settings", [{"token": "1234"}, {"host": " "}, {"host_names": "["}])
def test_a_setting_that_would_weaken_it_is_refused_by_name(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        access(**settings)


@given(st.text(st.characters()))
def test_no_text_breaks_the_checks(text):
    guarded = access(token="a long and secret token")
    assert not guarded.accepts(text)
    assert guarded.refusal({"Host": f"other.example:{text}"})


def test_a_flood_from_one_client_leaves_the_others_alone():
    limit = RateLimit(rate=1e-9, burst=3)
    assert [limit.allows("flood") for _ in range(5)] == [True, True, True, False, False]
    assert limit.allows("other")
