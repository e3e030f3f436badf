"""`understudy run` as a real process against a loopback Bot API: a chore's time beside an echo bot's, and idleness."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from bench.bot_api import BotApi, bot_api
from bench.figure import Figure
from understudy.clock import Clock
from understudy.local.phone import DEFAULT_OWNER, Phone
from understudy.local.stack import TOKEN
from understudy.plugins.installed import Installed
from understudy.plugins.marketplace import ready_plugins
from understudy.standalone.home import open_home
from understudy.storage.store import Store

ROOT = Path(__file__).parents[1]
ROUNDS, WARM_UP = 200, 20
IDLE_SECONDS = 125
"""Long enough for two firings of the timer and five long polls."""


def figures() -> Iterator[Figure]:
    # Beside the checkout and not in the system's temporary folder, which may be in memory and never wait for a disk.
    with tempfile.TemporaryDirectory(dir=ROOT / ".venv") as home, bot_api(Clock()) as ours, bot_api(Clock()) as theirs:
        _install_split_bill(Path(home))
        environ = {"UNDERSTUDY_HOME": home, "UNDERSTUDY_BOT_TOKEN": TOKEN, "UNDERSTUDY_TELEGRAM_URL": ours.url}
        with (
            _running([str(Path(sys.executable).with_name("understudy")), "run"], environ) as process,
            _running([sys.executable, "-m", "bench.echo_bot", theirs.url, TOKEN], {}),
        ):
            # Taking turns, so that the machine's mood weighs on both alike.
            rounds = [(_round_trip(ours, "21 each"), _round_trip(theirs, "split 84")) for _ in range(WARM_UP + ROUNDS)]
            chore, echo = (statistics.median(times) for times in zip(*rounds[WARM_UP:], strict=True))
            yield Figure("A plugin's chore from update to reply, against an echo bot", chore / echo, "times", at_most=5)
            yield Figure("  the chore", 1000 * chore, "ms")
            yield Figure("  the echo, on python-telegram-bot", 1000 * echo, "ms")
            yield from _idle(process)


def _install_split_bill(folder: Path) -> None:
    plugin = next(each for each in ready_plugins() if each.manifest.name == "split-bill")
    with open_home(folder, {}, Clock()) as home:
        home.table.add_owner(DEFAULT_OWNER)
        installed = Installed(id=plugin.manifest.name, plugin=plugin, since=home.clock.now())
        Store(home.table, DEFAULT_OWNER, home.clock).put(installed)


@contextmanager
def _running(command: list[str], environ: dict[str, str]) -> Iterator[psutil.Process]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("UNDERSTUDY_")}
    with subprocess.Popen(command, cwd=ROOT, env=inherited | environ, stdout=subprocess.DEVNULL) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def _round_trip(api: BotApi, expected: str) -> float:
    """Seconds from an update's arrival at the Bot API to the arrival of the reply."""
    time.sleep(0.05)  # So that the bot is at rest, and waiting in a long poll.
    calls, update = api.telegram.calls, Phone(api).message("split 84 between 4")
    before, began = len(calls), time.perf_counter()
    api.push(update)
    api.wait_until(lambda: len(api.arrivals) == len(calls) > before and expected in calls[-1].text)
    return api.arrivals[-1] - began


def _idle(process: psutil.Process) -> Iterator[Figure]:
    """After the chores, so with the sandbox's worker, which is counted too."""
    family = [process, *process.children(recursive=True)]

    def busy_seconds() -> float:
        return sum(each.cpu_times().user + each.cpu_times().system for each in family)

    time.sleep(1)
    before = busy_seconds()
    time.sleep(IDLE_SECONDS)
    yield Figure("Idle: share of a core", 100 * (busy_seconds() - before) / IDLE_SECONDS, "%", at_most=1)
    yield Figure("Idle: resident memory", sum(each.memory_info().rss for each in family) / 1e6, "MB", at_most=150)
