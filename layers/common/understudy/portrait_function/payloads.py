"""What crosses between the command line and the portrait function. Lambda takes and gives at most 6 MB."""

import base64
import json
import zlib
from dataclasses import asdict
from datetime import datetime
from typing import Any

from understudy.errors import UserError
from understudy.exchange import Exchange
from understudy.messages import Rich
from understudy.portrait.commands import PortraitAnswer
from understudy.spans import Span

FORMAT = 1
MERGE_FORMAT = "1+merge"
"""Of the call that merges a portrait. A function that lacks the call answers that the versions differ."""
MOST_BYTES = 6_000_000

Json = dict[str, Any]


def encode(content: Json, version: int | str = FORMAT) -> Json:
    packed = base64.b64encode(zlib.compress(json.dumps(content, default=str).encode(), 1)).decode()
    if len(packed) > MOST_BYTES:
        raise UserError("portraitist.parcel_too_large")
    return {"format": version, "packed": packed}


def decode(payload: Json) -> Json:
    if payload.get("format") not in (FORMAT, MERGE_FORMAT):
        raise UserError("portraitist.other_version")
    content: Json = json.loads(zlib.decompress(base64.b64decode(payload["packed"])))
    return content


def exchange_out(exchange: Exchange) -> list[Any]:
    at = exchange.at and exchange.at.isoformat()
    return [exchange.id, exchange.session, at, exchange.text, exchange.reply, exchange.tools]


def exchange_in(row: list[Any]) -> Exchange:
    name, session, at, text, reply, tools = row
    return Exchange(name, session, at and datetime.fromisoformat(at), text, reply, tuple(tools))


def answer_out(answer: PortraitAnswer) -> Json:
    return asdict(answer)


def answer_in(content: Json) -> PortraitAnswer:
    parts = tuple(Rich(part["text"], tuple(Span(**span) for span in part["spans"])) for part in content["parts"])
    return PortraitAnswer(parts, content["data"], content["confirm"], content["page"], content["pages"])
