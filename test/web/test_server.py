"""The server's own guards, tried on a server that the test starts."""

import json
import socket
import ssl
import time
from urllib.parse import urlsplit

import pytest
from support.web import Client, certificate, get

from hri_active_inference.errors import HriError
from hri_active_inference.web import channel, server
from hri_active_inference.web.channel import MOST_BYTES, REPLACED, Channel
from hri_active_inference.web.server import Remote, Site, serving

PAGE = "monitor/index.html"


@pytest.fixture
def site(tmp_path):
    (tmp_path / "a.svg").write_text("<svg/>")
    files = {"picture": tmp_path / "a.svg"}.get
    return Site(PAGE, lambda: {"n": 1}, files, Channel(lambda: 12.5, exclusive=True))


@pytest.fixture
def link(site):
    with serving([site, Site(PAGE)], 0, "some_port") as address:
        yield site.link(address)


def received(source, count):
    messages = []
    while len(messages) < count:
        messages += source.receive()
        time.sleep(0.005)
    return [message["type"] for message in messages]


def test_a_link_needs_its_token_its_own_host_and_its_own_origin(site, link):
    address = link.removesuffix(f"{site.token}/")
    assert urlsplit(link).hostname == "127.0.0.1"
    assert json.loads(get(link + "state").body) == {"n": 1}
    assert get(link, Host="localhost:9000").status == 200
    assert get(link.rstrip("/")).headers["Location"] == f"/{site.token}/"
    for path in ("", "state", "socket", f"{site.token[:-1]}/state", "%C3%A9/"):
        assert get(address + path).status == 403
    assert get(link, Host="localhost.example.org").status == 403
    for origin in ("http://example.org", "http://127.0.0.1:1", "null"):
        assert get(link + "socket", Origin=origin).status == 403
    assert get(link, method="POST").status == 405
    for path in ("server.py", "../server.py", "files/../a.svg", "files/other"):
        assert get(link + path).status == 404
    assert "sandbox" in get(link + "files/picture").headers["Content-Security-Policy"]


def test_only_a_page_that_sends_nothing_goes_without_a_token():
    with pytest.raises(ValueError, match="token"):
        Site(PAGE, channel=Channel(time.time), token="")


def test_messages_pass_both_ways_and_a_second_page_replaces_the_first(site, link):
    with Client(link) as first:
        first.send(type="ping", sent=3)
        assert first.receive() == {"type": "pong", "sent": 3, "time_s": 12.5}
        first.send(type="hello")
        assert received(site.channel, 2) == ["opened", "hello"]
        with Client(link) as second:
            assert first.receive() == REPLACED
            assert received(site.channel, 2) == ["closed", "opened"]
            site.channel.send({"type": "news"})
            assert second.receive() == {"type": "news"}
    assert received(site.channel, 1) == ["closed"]
    assert not site.channel.is_open


@pytest.mark.parametrize(
    ("texts", "code"),
    [
        (["[1]"], 1003),
        (['{"type": "closed"}'], 1003),
        ([" " * (MOST_BYTES + 1)], 1009),
        (['{"type": "a"}'] * 20, 1008),
    ],
    ids=["no object", "reserved", "too long", "too many"],
)
def test_a_page_that_breaks_the_rules_is_closed(link, texts, code, monkeypatch):
    monkeypatch.setattr(channel, "MOST_PER_SECOND", 5)
    with Client(link) as client:
        client.send_texts(texts)
        assert client.receive() == code


def test_a_stalled_browser_holds_up_nobody(link):
    with socket.create_connection(("127.0.0.1", urlsplit(link).port)) as stalled:
        stalled.sendall(b"GET /state")
        assert get(link).status == 200


def test_a_port_in_use_is_named(link):
    with pytest.raises(HriError, match="set another some_port"):  # noqa: SIM117
        with serving([], urlsplit(link).port, "some_port"):
            pass


def test_other_machines_get_tls_under_one_name(site, tmp_path):
    remote = Remote("127.0.0.1", *certificate(tmp_path))
    trusting = ssl.create_default_context(cafile=remote.certificate)
    with serving([site], 0, "port", remote) as address:
        assert address.startswith("https://127.0.0.1:")
        assert get(site.link(address), tls=trusting).status == 200
        assert get(site.link(address), tls=trusting, Host="localhost").status == 403
    wrong = Remote("127.0.0.1", remote.key, remote.key)
    with pytest.raises(HriError, match="not a PEM certificate"), serving([site], 0, "port", wrong):
        pass


def test_the_bundle_stands_in_for_its_source(site, tmp_path, monkeypatch):
    monkeypatch.setattr(server, "BUNDLE", tmp_path / "three.js")
    with serving([site], 0, "port") as address:
        assert get(site.link(address) + "scene/three.js").status == 404
        (tmp_path / "three.js").write_text("bundled")
        assert get(site.link(address) + "scene/three.js").body == b"bundled"
