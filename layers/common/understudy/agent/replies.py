"""A finished turn's reply as the owner sees it."""

from understudy.messages import Text, italic, lines
from understudy.telegram.markdown import from_markdown
from understudy.turns.trace import Trace


def formatted_reply(trace: Trace) -> Text:
    """Format the reply for Telegram: a plugin's is signed with its name, and the model's Markdown is rendered."""
    if trace.answered_by == "plugin":
        return lines([trace.reply, italic(f"⚙ {trace.plugin}")])
    formatted = from_markdown(trace.reply) if trace.answered_by == "model" else None
    return formatted if formatted and formatted.text.strip() else trace.reply
