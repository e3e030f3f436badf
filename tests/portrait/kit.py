"""What the portrait's tests share."""

from datetime import UTC, datetime, timedelta
from itertools import count

from understudy.clock import Clock
from understudy.exchange import Exchange
from understudy.portrait.core import Portrait
from understudy.storage.objects import ObjectChanged, Stored

START = datetime(2026, 3, 2, tzinfo=UTC)
REDIS = "We'll use Redis for the cache."
MEMCACHED = "We'll use Memcached for the cache."
VALKEY = "We'll use Valkey for the cache."
CLICKHOUSE = "Для аналитики выбираю ClickHouse."


def said(text, session="s1", hour=0, id=None, **rest):
    at = None if hour is None else START + timedelta(hours=hour)
    return Exchange(id or f"m{hour}", session, at, text, **rest)


def chat(*texts, **rest):
    return [said(text, hour=hour, **rest) for hour, text in enumerate(texts)]


class Died(Exception):
    pass


class NoWaiting(Clock):
    def sleep(self, seconds):
        pass


class Memory:
    """A store in memory. tests/portrait/test_objects.py holds it to the same contract as the real ones."""

    def __init__(self):
        self.bodies, self._etags, self._numbers = {}, {}, count()

    def read(self, name, unless=None):
        if name not in self.bodies:
            return None
        return Stored(self._etags[name], None if unless == self._etags[name] else self.bodies[name])

    def write(self, name, chunks, etag):
        if self._etags.get(name) != etag:
            raise ObjectChanged(name)
        self.put(name, b"".join(chunks))
        return self._etags[name]

    def put(self, name, body):
        self.bodies[name], self._etags[name] = body, str(next(self._numbers))

    def delete(self, name):
        self._etags.pop(name, None)
        return self.bodies.pop(name, None) is not None


class Interrupted:
    """Runs `event` just before the store's call number `at`, counted from 0."""

    def __init__(self, objects, at, event):
        self._objects, self._at, self._event, self._calls = objects, at, event, count()
        self.happened = False

    def __getattr__(self, method):
        if next(self._calls) == self._at:
            self.happened = True
            self._event()
        return getattr(self._objects, method)


def die():
    raise Died


def opened(objects):
    return Portrait(objects, NoWaiting())


def built(*exchanges):
    objects = Memory()
    opened(objects).observe(exchanges)
    return objects


def state(objects):
    portrait = opened(objects)
    return portrait.style(), portrait.decisions(superseded=True)


def standing(objects):
    return [decision.quote for decision in opened(objects).decisions()]
