"""How often the repeats miner is right on the labelled histories, and how fast it is.

All of them are model-written and model-labelled. In the tuning and held-out sets the requests around a chore are drawn
from a pool, so they recur between histories. The tuning histories named "fresh-" are the exception: each of their turns
was written anew. Those two sets and the miner's word lists were written by the same model, which flatters the figures.
"""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from bench.figure import Figure, seconds, yardstick
from understudy.insight.miner.repeats import find_repeats
from understudy.insight.miner.request import PastRequest

DATA = Path(__file__).parent.parent / "tests" / "data"
# Each set, and the share that it must reach. Nothing was tuned on the held-out set: keep it so.
SETS = {"repeats": 0.7, "repeats-tuning": 0.7, "repeats-held-out": None}
TURNS = 5_000


class History(NamedTuple):
    requests: list[PastRequest]
    chores: list[set[str]]


class Quality(NamedTuple):
    top_is_a_chore: float
    silent_when_none: float
    precision: float
    recall: float


def histories(name: str) -> list[History]:
    cases = map(json.loads, (DATA / f"{name}.jsonl").read_text("utf-8").splitlines())
    return [
        History(
            [
                PastRequest(
                    turn["id"], datetime.fromisoformat(turn["at"]), turn["text"], turn["at"][:10], tuple(turn["tools"])
                )
                for turn in case["turns"]
            ],
            [set(chore["turns"]) for chore in case["chores"]],
        )
        for case in cases
    ]


def is_chore(group: Sequence[str], chore: set[str]) -> bool:
    """Three of the chore's turns, and at most a third of anything else."""
    common = len(chore.intersection(group))
    return common >= 3 and 3 * common >= 2 * len(group)


def quality(name: str) -> Quality:
    top, silent, right, found = [], [], [], []
    for requests, chores in histories(name):
        groups = [repeat.turns for repeat in find_repeats(requests, UTC)]
        good = [any(is_chore(group, chore) for chore in chores) for group in groups]
        right += good
        found += [any(is_chore(group, chore) for group in groups) for chore in chores]
        if chores:
            top.append(good[:1] == [True])
        else:
            silent.append(not groups)
    return Quality(*map(fmean, (top, silent, right, found)))


def workloads() -> dict[str, list[PastRequest]]:
    chance = random.Random(0)
    pool = [request for history in histories("repeats-tuning") for request in history.requests]
    vocabulary = [word for request in pool for word in request.text.split()]
    actions = [f"fetch_url site{n}.example" for n in range(5)] + ["note_save", "note_search"]
    start = datetime(2026, 3, 2, tzinfo=UTC)

    def turn(n: int, text: str, steps: int) -> PastRequest:
        at = start + timedelta(days=14) * n / TURNS
        return PastRequest(str(n), at, text, str(at.date()), tuple(chance.choices(actions, k=steps)))

    def padding(most: int) -> str:
        return " ".join(chance.choices(vocabulary, k=chance.randint(1, most)))

    varied = [
        turn(n, f"{chance.choice(pool).text} {padding(8)}", chance.choice((0, 0, 1, 1, 2, 5))) for n in range(TURNS)
    ]
    return {
        "varied": varied,
        "near-equal": [turn(n, f"convert {n} dollars to euros", 1) for n in range(TURNS)],
        "very long": [replace(request, text=f"{request.text}: {padding(60) * 50}") for request in varied],
    }


def figures() -> Iterator[Figure]:
    for name, target in SETS.items():
        measured = quality(name)
        yield Figure(f"{name}: the top group is a chore", measured.top_is_a_chore, "share", at_least=target)
        yield Figure(f"{name}: silent when there is none", measured.silent_when_none, "share", at_least=target)
        yield Figure(f"{name}: groups that are chores", measured.precision, "share")
        yield Figure(f"{name}: chores that are found", measured.recall, "share")
    for name, requests in workloads().items():
        taken = seconds(partial(find_repeats, requests, UTC), runs=3)
        yield Figure(f"{TURNS:,} {name} turns", taken, "s", at_most=2)
        yield Figure(f"{TURNS:,} {name} turns", taken / yardstick(), "yardsticks")
