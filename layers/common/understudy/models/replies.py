"""What is done to every provider's reply before it becomes a Completion."""

import json
import re
import secrets
from dataclasses import replace
from typing import Any, Literal

from understudy.models.contract import Completion, ToolCall

REPLY_BYTES = 2 * 1024 * 1024
TEXT_CHARS = 32_000
"""Some servers ignore the token cap, and a reply must fit in a Trace and a queue message."""
Stop = Literal["done", "truncated", "refused"]

_STOPS: dict[str | None, Stop] = {
    "length": "truncated",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "model_length": "truncated",
    "content_filter": "refused",
    "content_filtered": "refused",
    "guardrail_intervened": "refused",
    "refusal": "refused",
}
_UP_TO_A_TAG = r"(?:(?!</?think>).)*+"
_THINKING = re.compile(
    rf"""
      (?<!`)<think>{_UP_TO_A_TAG}</think>       # a whole block, unless it is quoted as code
    | \A\s*<think>{_UP_TO_A_TAG}\Z              # cut off by the token cap
    | \A{_UP_TO_A_TAG}(?<!`)</think>            # opened by the server's own prompt template
    """,
    re.DOTALL | re.VERBOSE,
)
_BYTES_PER_TOKEN = 4


def read_json(source: str | bytes) -> Any:
    """JSON that can be stored and sent on: NaN becomes null, and half of a surrogate pair a question mark."""
    value = json.loads(source, parse_constant=lambda _: None)
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def read_arguments(given: Any) -> object:
    """A string of JSON by the book, though some servers send the object itself, and nothing for no arguments."""
    if given in (None, ""):
        return {}
    try:
        return read_json(given) if isinstance(given, str) else given
    except ValueError:
        return None


def without_blanks(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A reply may hold a blank text block, and a request may not."""
    return [block for block in blocks if "text" not in block or block["text"].strip()]


def stop_for(reason: str | None) -> Stop:
    return _STOPS.get(reason, "done")


def tool_call(call_id: str | None, name: str, arguments: object) -> ToolCall:
    # Some local servers give no id, and a result needs one.
    return ToolCall(call_id or secrets.token_hex(8), name, arguments if isinstance(arguments, dict) else None)


def finished(raw: Completion, request: dict[str, Any]) -> Completion:
    """Without reasoning or cut-off calls, and never free: token limits must bind on a server that counts nothing."""
    written = [raw.text, *([call.name, call.arguments] for call in raw.calls)]
    text = _THINKING.sub("", raw.text).strip()
    stop = "truncated" if len(text) > TEXT_CHARS else raw.stop
    return replace(
        raw,
        text=text[:TEXT_CHARS],
        calls=raw.calls if stop == "done" else (),
        stop=stop,
        input_tokens=raw.input_tokens if raw.input_tokens > 0 else _estimate(request),
        output_tokens=raw.output_tokens if raw.output_tokens > 0 else _estimate(written),
    )


def _estimate(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace")) // _BYTES_PER_TOKEN
