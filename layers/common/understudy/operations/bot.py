"""The bot's side of setting up: its token, its webhook and its command list."""

import re
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from understudy.commands import descriptions
from understudy.errors import UserError
from understudy.operations.stack import Deployed
from understudy.storage.secrets import BOT_TOKEN, WEBHOOK_SECRET
from understudy.telegram.client import Telegram
from understudy.telegram.errors import TelegramError, rejects_token
from understudy.telegram.updates import UPDATES
from understudy.texts import LANGUAGES
from understudy.wiring import Edges

TOKEN_SHAPE = re.compile(r"\d{5,}:[\w-]{30,}", re.ASCII)


def bot_name(edges: Edges, token: str | None = None) -> str | None:
    """The username behind this token, or the stored one. None if there is none, or Telegram rejects it."""
    token = token or edges.secrets.get(BOT_TOKEN)
    try:
        return str(edges.telegram_as(lambda: token).call("getMe")["username"]) if token else None
    except TelegramError as error:
        if rejects_token(error):
            return None
        raise


def store_token(edges: Edges, pasted: str) -> str:
    """Gives the bot's username. A token that Telegram rejects leaves the stored one as it is."""
    found = TOKEN_SHAPE.search(pasted)
    if not found:
        raise UserError("setup.not_a_token")
    token, earlier = found[0], edges.secrets.get(BOT_TOKEN)
    name = bot_name(edges, token)
    if name is None:
        raise UserError("setup.token_rejected")
    edges.secrets.put(BOT_TOKEN, token)
    if earlier and earlier.partition(":")[0] != token.partition(":")[0]:
        # The earlier bot knows the webhook's secret, and would go on posting to it.
        with suppress(TelegramError):
            edges.telegram_as(lambda: earlier).call("deleteWebhook")
    return name


def register(stack: Deployed) -> str:
    """Point the bot at this stack. Gives the host of another webhook that it had, if any."""
    edges, url = stack.edges, stack.outputs["WebhookUrl"]
    if not edges.secrets.get(WEBHOOK_SECRET):
        edges.secrets.put(WEBHOOK_SECRET, secrets.token_urlsafe(32))
    earlier = edges.telegram.call("getWebhookInfo").get("url", "")
    edges.telegram.call("setWebhook", url=url, secret_token=edges.secrets.get(WEBHOOK_SECRET), allowed_updates=UPDATES)
    publish_commands(edges.telegram)
    return "" if earlier == url else urlsplit(earlier).hostname or ""


def publish_commands(telegram: Telegram) -> None:
    """Set the list that Telegram shows when an owner types a slash."""
    for language in LANGUAGES:
        commands = [{"command": name, "description": text} for name, text in descriptions(language).items()]
        # The list with no language is the one for every language that has none of its own.
        telegram.call("setMyCommands", commands=commands, language_code=None if language == "en" else language)
