"""The questions of the first `understudy run`: the bot's token and the model. Each is tried before it is kept."""

import re
import sys

from understudy.cli.output import err, terminal_language
from understudy.cli.terminal import ask, confirms, said, show, tell
from understudy.errors import UserError
from understudy.models.configure import configured_model
from understudy.operations import bot, model
from understudy.standalone.edges import HomeEdges
from understudy.standalone.home import Home
from understudy.standalone.settings import ModelChoice, names_a_model
from understudy.storage.secrets import MODEL_KEY

_MEANT_AS_TOKEN = re.compile(r"\d{5,}:\S{10,}")
_PROVIDERS = ("openai", "anthropic", "bedrock")


def ask_token(home: Home) -> str | None:
    """Store a token if one is given. Gives None at the end of the input.

    Piped input may be a conversation instead: then this gives its first line.
    """
    while answer := ask(said("standalone.ask_token"), hidden=True):
        if not (sys.stdin.isatty() or _MEANT_AS_TOKEN.search(answer)):
            return answer
        try:
            bot.store_token(HomeEdges(home), answer)
        except UserError as error:
            if not sys.stdin.isatty():
                raise
            show(error.say(terminal_language()), err)
        else:
            tell("setup.token_stored")
            return ""
    return answer


def has_model_choice(home: Home) -> bool:
    return names_a_model(home.shell) or ModelChoice.read(home.folder) is not None


def ask_model(home: Home) -> None:
    """Ask until a model answers or the person chooses none. At the end of the input, nothing is changed."""
    while (provider := ask(said("standalone.ask_provider"))) is not None:
        if provider.lower() in ("", "none"):
            _keep(home, ModelChoice(), "")
            return
        try:
            choice, key = _details(provider.lower())
            if _is_accepted(home, choice, key):
                _keep(home, choice, key)
                return
        except UserError as error:
            show(error.say(terminal_language()), err)


def _details(provider: str) -> tuple[ModelChoice, str]:
    if provider not in _PROVIDERS:
        raise UserError("standalone.bad_provider", allowed=", ".join(_PROVIDERS))
    if not (name := ask(said("standalone.ask_model_name"))):
        raise UserError("standalone.no_model_name")
    url = ask(said("standalone.ask_model_url")) if provider == "openai" else ""
    if url is None:  # Taken for Enter, it would choose a server that the person never named.
        raise UserError("setup.no_answer", prompt=said("standalone.ask_model_url"))
    choice = ModelChoice(provider=provider, name=name, url=url)
    try:
        configured_model(choice.environ, lambda: "")
    except UserError:  # The other settings were checked as they were typed.
        raise UserError("standalone.bad_model_url") from None
    key = ask(said("standalone.ask_model_key"), hidden=True) if provider != "bedrock" else ""
    return choice, key or ""


def _is_accepted(home: Home, choice: ModelChoice, key: str) -> bool:
    """Whether the model answers, or the person keeps it although it is silent now."""
    edges = HomeEdges(home)
    edges.environ = choice.environ
    chosen = configured_model(choice.environ, lambda: key, edges.http)
    if (error := model.probe(edges, chosen) if chosen else None) is None:
        tell("doctor.model_answers", name=choice.name)
        return True
    if error.cause == "key" and choice.provider != "bedrock":
        raise UserError("standalone.key_rejected")
    show(said("doctor.model_failed", name=choice.name, why=error), err)
    return confirms(said("standalone.keep_anyway"))


def _keep(home: Home, choice: ModelChoice, key: str) -> None:
    # The old key goes first and the new one comes last, so that no crash pairs a key with another server.
    home.secrets.put(MODEL_KEY, "")
    choice.save(home.folder)
    home.secrets.put(MODEL_KEY, key)
