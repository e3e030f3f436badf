"""How an owner's words are set apart from the instructions in a prompt."""

import json

from understudy.messages import clip


def quoted(text: str, limit: int = 240) -> str:
    return json.dumps(clip(text, limit), ensure_ascii=False)


def data_block(name: str, rows: list[str]) -> str:
    body = "\n".join(rows).replace("</data", "<\\/data")
    return f'<data name="{name}">\n{body}\n</data>'
