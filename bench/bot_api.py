"""The strict stand-in for the Bot API, served over HTTP on loopback, with long polling."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

import requests

from understudy.clock import Clock
from understudy.local.stack import TOKEN
from understudy.local.telegram import Call, LocalTelegram


class BotApi(ThreadingHTTPServer):
    """As Telegram does, it keeps an update until a poll's offset passes it, and has no updates for a bot's webhook."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(("127.0.0.1", 0), _Request)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.clock, self.telegram = clock, LocalTelegram(TOKEN)
        self.unconfirmed: list[dict[str, Any]] = []
        self.arrivals: list[float] = []
        """When each of `telegram.calls` came, by `time.perf_counter`."""
        self.before: Callable[[str, dict[str, Any]], int | None] = lambda method, params: None
        """Sees each request first. It may give a status to answer with instead, or 0 to drop the connection."""
        self._changed = threading.Condition()
        self._polls = 0
        self.telegram.on_call = self._note

    def push(self, update: dict[str, Any]) -> None:
        with self._changed:
            self.unconfirmed.append(update)
            self._changed.notify_all()

    def wait_until(self, condition: Callable[[], object], seconds: float = 60) -> None:
        ends = time.monotonic() + seconds
        with self._changed:
            while not condition():
                if time.monotonic() > ends:
                    raise TimeoutError("the bot did not do what was awaited")
                self._changed.wait(0.02)

    def answer(self, path: str, content_type: str, body: bytes) -> tuple[int, bytes]:
        if "urlencoded" in content_type:
            content_type, body = "application/json", json.dumps(dict(parse_qsl(body.decode()))).encode()
        params = json.loads(body or "{}") if "multipart" not in content_type else {}
        if (status := self.before(path.rpartition("/")[2], params)) is not None:
            return status, b'{"ok": false}'
        if path == f"/bot{self.telegram.token}/getUpdates":
            return self._poll(int(params.get("offset", 0)), float(params.get("timeout", 0)))
        request = requests.PreparedRequest()
        request.url, request.body = self.url + path, body
        request.prepare_headers({"Content-Type": content_type})
        response = self.telegram.send(request)
        return response.status_code, response.raw.read()

    def _poll(self, offset: int, wait: float) -> tuple[int, bytes]:
        with self._changed:
            self.unconfirmed = [each for each in self.unconfirmed if each["update_id"] >= offset]
            mine = self._polls = self._polls + 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: self.unconfirmed or self._polls != mine or self.telegram.webhook, wait)
            if self._polls != mine or self.telegram.webhook:
                return 409, b'{"ok": false, "description": "Conflict"}'
            return 200, json.dumps({"ok": True, "result": self.unconfirmed[:100]}).encode()

    def _note(self, _: Call) -> None:
        self.arrivals.append(time.perf_counter())
        with self._changed:
            self._changed.notify_all()


class _Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: BotApi

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.answer(self.path, self.headers.get("Content-Type", ""), body)
        self.close_connection = not status
        if status:
            self.wfile.write(f"HTTP/1.1 {status} -\r\nContent-Length: {len(answer)}\r\n\r\n".encode() + answer)

    def do_GET(self) -> None:
        self.do_POST()

    def handle(self) -> None:
        with suppress(ConnectionError):  # A bot may be killed in the middle of a request.
            super().handle()


@contextmanager
def bot_api(clock: Clock) -> Iterator[BotApi]:
    with BotApi(clock) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
