"""Plain clients of a server that a test has started."""

import asyncio
import json
import shutil
import subprocess
from contextlib import suppress
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

import aiohttp
import pytest

from hri_active_inference.web.server import BUNDLE

needs_bundle = pytest.mark.skipif(not BUNDLE.exists(), reason="needs three.js: `make web`")


def get(url, method="GET", tls=None, **headers):
    parts = urlsplit(url)
    link = HTTPSConnection(parts.netloc, context=tls) if tls else HTTPConnection(parts.netloc)
    link.request(method, parts.path, headers=headers)
    with link.getresponse() as response:
        response.body = response.read()
    link.close()
    return response


def certificate(folder):
    """A certificate for 127.0.0.1 and its key, made as docs/seats.md says."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=study "
        "-addext subjectAltName=IP:127.0.0.1 -out seats.crt -keyout seats.key"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "seats.crt", folder / "seats.key"


class Client:
    """A page's socket, without the page."""

    def __init__(self, link):
        self._loop = asyncio.new_event_loop()
        self._run = self._loop.run_until_complete
        self._run(self._connect(link))

    async def _connect(self, link):
        self._session = aiohttp.ClientSession()
        self._socket = await self._session.ws_connect(link + "socket", ssl=False)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._run(self._socket.close())
        self._run(self._session.close())
        self._loop.close()

    def send(self, **message):
        self.send_texts([json.dumps(message)])

    def send_texts(self, texts):
        async def send():
            with suppress(ConnectionError):  # `receive` tells why it was closed
                for text in texts:
                    await self._socket.send_str(text)

        self._run(send())

    def receive(self):
        """The next message, or the code with which the socket was closed."""
        frame = self._run(self._socket.receive())
        return frame.json() if frame.type is aiohttp.WSMsgType.TEXT else frame.data

    def wait(self, is_wanted):
        while not is_wanted(message := self.receive()):
            pass
        return message
