"""How an owner's words are set apart from the instructions in a prompt."""

import json

from understudy.messages import clip


def quoted(text: str, limit: int = 240) -> str:
    """Shorten the text and write it as a JSON string, which keeps it on one line and inside its quotes."""
    return json.dumps(clip(text, limit), ensure_ascii=False)


def data_block(name: str, rows: list[str]) -> str:
    """Wrap the rows in <data> tags, escaping any closing tag inside them."""
    body = "\n".join(rows).replace("</data", "<\\/data")
    return f'<data name="{name}">\n{body}\n</data>'
