"""`understudy repeats`: what the owner keeps asking for, from their archives."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

import typer

from understudy.archives.recent import DAYS, last_days
from understudy.cli.archives import MeOption, reading
from understudy.cli.output import JsonFlag, err, out, print_json, terminal_language
from understudy.errors import UserError
from understudy.exchange import Exchange
from understudy.insight.miner.repeats import find_repeats
from understudy.insight.miner.request import PastRequest, Repeat
from understudy.messages import clip
from understudy.texts import Language, say


def repeats(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Exported files, folders or zips.")],
    me: MeOption = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Count days in this IANA time zone.")] = "UTC",
    as_json: JsonFlag = False,
) -> None:
    """Show what you kept asking for in the 14 days up to your archive's last message."""
    language, zone = terminal_language(), _zone(timezone)
    with reading(paths, me) as archive:
        recent = last_days(replace(exchange, reply="") for exchange in archive)
    # An Exchange's id is unique only within its session, so the miner is given positions.
    requests = [PastRequest(f"{n:09}", e.at, e.text, e.session, e.tools) for n, e in enumerate(recent) if e.at]
    found = find_repeats(requests, zone)
    for line in archive.warnings(language):
        err.print(line, soft_wrap=True)
    if as_json:
        print_json([_as_json(repeat, recent) for repeat in found])
    if not (as_json and found):
        heading = _heading(language, requests, zone, bool(found)) if requests else _why_none(language, archive.count)
        (err if as_json else out).print(heading, soft_wrap=True)
    if not as_json:
        for number, repeat in enumerate(found, 1):
            out.print(_entry(language, number, repeat), soft_wrap=True)


def _zone(name: str) -> tzinfo:
    if name == "UTC":
        return UTC
    names = {known.lower(): known for known in available_timezones()}
    if name.lower() not in names:
        raise UserError("archives.unknown_zone", zone=name)
    return ZoneInfo(names[name.lower()])


def _as_json(repeat: Repeat, recent: Sequence[Exchange]) -> dict[str, object]:
    turns = [recent[int(position)] for position in repeat.turns]
    return {
        "kind": repeat.kind,
        "turns": [turn.id for turn in turns],
        "days": repeat.days,
        "example": repeat.example,
        "sessions": [turn.session for turn in turns],
    }


def _why_none(language: Language, messages: int) -> str:
    return say(language, "archives.no_times") if messages else say(language, "archives.no_messages")


def _heading(language: Language, requests: Sequence[PastRequest], zone: tzinfo, any_found: bool) -> str:
    key = "archives.repeats" if any_found else "archives.no_repeats"
    return say(language, key, count=len(requests), days=DAYS, last=requests[-1].at.astimezone(zone).date())


def _entry(language: Language, number: int, repeat: Repeat) -> str:
    how_often = say(language, "archives.repeat", count=len(repeat.turns), days=repeat.days)
    if repeat.kind != "job":
        how_often = say(language, f"archives.kind_{repeat.kind}", how_often=how_often)
    if repeat.usual_time is not None:
        how_often = say(language, "archives.repeat_usually", how_often=how_often, time=f"{repeat.usual_time:%H:%M}")
    # An archive's text must not reach the terminal as escape sequences.
    example = "".join(filter(str.isprintable, clip(repeat.example, 100)))
    return f"{number:>2}. {example}\n    {how_often}"
