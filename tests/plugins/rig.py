"""A plugin's surroundings for tests: a stubbed web and a host that records."""

import json
from dataclasses import replace
from datetime import datetime
from textwrap import dedent
from zoneinfo import ZoneInfo

from understudy.clock import Clock, Deadline
from understudy.fetching.guard import Fetcher
from understudy.fetching.network import HttpResponse
from understudy.language import language_of
from understudy.plugins.calls import FUNCTIONS
from understudy.plugins.host import Event, Host, MemoryState
from understudy.plugins.manifest import Manifest, Plugin

NOW = datetime(2026, 3, 5, 9, 30, tzinfo=ZoneInfo("Europe/Berlin"))  # A Thursday.


def plugin_of(source, **fields):
    return Plugin(
        manifest=Manifest(**{"name": "test", "title": "Test", "description": "A test"} | fields), source=source
    )


def handling(body, **fields):
    """A plugin with this body for `handle`."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    return plugin_of(f"from host import {', '.join(FUNCTIONS)}\ndef handle(event):\n{lines}", **fields)


class Web:
    """Answers by the longest matching URL prefix. A page is text, JSON, an Answer, or a function of the request."""

    def __init__(self, pages=None):
        self.pages = dict(pages or {})
        self.requests = []
        self.fetcher = Fetcher(resolver=lambda host: ["93.184.216.34"], transport=self._send)

    def _send(self, request):
        self.requests.append(request)
        prefix = max((prefix for prefix in self.pages if request.url.startswith(prefix)), key=len, default=None)
        if prefix is None:
            raise ConnectionError
        page = self.pages[prefix]
        page = page(request) if callable(page) else page
        if isinstance(page, HttpResponse):
            return page
        return HttpResponse(200, {}, [(page if isinstance(page, str) else json.dumps(page)).encode()])


class Rig:
    def __init__(self, sandbox, plugin, pages=None, **changes):
        self.sandbox, self.plugin, self.web, self.state, self.sent = sandbox, plugin, Web(pages), MemoryState(), {}
        deadline = Deadline.after(Clock(), 600)
        host = Host(NOW, deadline, self.state, self.web.fetcher, self.sent.setdefault, None, lambda name: None)
        self.host = replace(host, **changes)

    def run(self, text="", kind="message", now=None):
        host = replace(self.host, now=now or self.host.now)
        return self.sandbox.run(self.plugin, Event(kind, text, language_of(text)), host)

    def reply(self, text="", kind="message", now=None):
        outcome = self.run(text, kind, now)
        assert outcome.failure is None
        return outcome.reply
