"""JSON messages between a node's thread and the pages that are open on one link."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web

MOST_BYTES = 65_536  # of a page's message
MOST_PER_SECOND = 1_000
OPENED, CLOSED = "opened", "closed"  # the `type` of what `receive` says of a page itself
REPLACED = 4000  # tells a page that another has taken its place, so it must not reconnect
_MOST_QUEUED = 5_000
_HEARTBEAT_S = 10.0

Message = dict[str, Any]


class Channel:
    """`send` and `receive` are for the node's thread, and never wait.

    A page's `ping` is answered at once with `clock_s`, so that it can map its clock onto that one.
    With `exclusive`, a page that opens the link takes the place of the one before it.
    """

    def __init__(self, clock_s: Callable[[], float], *, exclusive: bool = False) -> None:
        self._clock_s, self._exclusive = clock_s, exclusive
        self._inbox: deque[Message] = deque(maxlen=_MOST_QUEUED)
        self._outboxes: set[asyncio.Queue[str | int]] = set()  # a number closes the connection
        self._loop: asyncio.AbstractEventLoop | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._outboxes)

    def send(self, message: Mapping[str, Any]) -> None:
        """To every open page. An unknown number must be None, as JSON has no NaN."""
        if self._loop and self._outboxes:
            self._loop.call_soon_threadsafe(self._post, json.dumps(message, allow_nan=False))

    def receive(self) -> Iterator[Message]:
        """What has come since the last call. Each has a `type`; nothing else is checked."""
        for _ in range(len(self._inbox)):
            yield self._inbox.popleft()

    def close_all(self, code: int = WSCloseCode.GOING_AWAY) -> None:
        """For the server's thread."""
        self._post(code)
        self._outboxes.clear()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(
            max_msg_size=MOST_BYTES, heartbeat=_HEARTBEAT_S, compress=False, timeout=1
        )
        await socket.prepare(request)
        self._loop = asyncio.get_running_loop()
        if self._exclusive and self._outboxes:
            self.close_all(REPLACED)
            self._inbox.append({"type": CLOSED})
        outbox: asyncio.Queue[str | int] = asyncio.Queue()
        self._outboxes.add(outbox)
        self._inbox.append({"type": OPENED})
        writing = asyncio.create_task(_write(socket, outbox))
        try:
            await self._read(socket, outbox)
        finally:
            self._drop(outbox, WSCloseCode.OK)
        await writing
        return socket

    async def _read(
        self, socket: web.WebSocketResponse, outbox: "asyncio.Queue[str | int]"
    ) -> None:
        arrivals_s: deque[float] = deque(maxlen=MOST_PER_SECOND)
        async for frame in socket:
            if outbox not in self._outboxes:
                continue
            arrivals_s.append(now_s := time.monotonic())
            message = _parse(frame.data) if frame.type is WSMsgType.TEXT else None
            if message is None:
                self._drop(outbox, WSCloseCode.UNSUPPORTED_DATA)
            elif len(arrivals_s) == MOST_PER_SECOND and now_s - arrivals_s[0] < 1:
                self._drop(outbox, WSCloseCode.POLICY_VIOLATION)
            elif message["type"] == "ping":
                outbox.put_nowait(json.dumps(message | {"type": "pong", "time_s": self._clock_s()}))
            else:
                self._inbox.append(message)

    def _post(self, text: str | int) -> None:
        for outbox in list(self._outboxes):
            outbox.put_nowait(text)
            if outbox.qsize() > _MOST_QUEUED:  # it has stopped reading
                self._drop(outbox, WSCloseCode.TRY_AGAIN_LATER)

    def _drop(self, outbox: "asyncio.Queue[str | int]", code: int) -> None:
        if outbox in self._outboxes:
            self._outboxes.remove(outbox)
            self._inbox.append({"type": CLOSED})
        outbox.put_nowait(code)


async def _write(socket: web.WebSocketResponse, outbox: "asyncio.Queue[str | int]") -> None:
    with suppress(ConnectionError):  # a tab was closed
        while isinstance(text := await outbox.get(), str):
            await socket.send_str(text)
        await socket.close(code=text)


def _parse(text: str) -> Message | None:
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        return None
    kind = message.get("type") if isinstance(message, dict) else None
    return message if isinstance(kind, str) and kind not in (OPENED, CLOSED) else None
