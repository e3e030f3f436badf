"""The process's settings: the model that was chosen at the first start, and the environment, which wins over it."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from understudy.errors import UserError
from understudy.standalone.folder import MODEL_SETTINGS
from understudy.storage.files import read_private, write_private
from understudy.storage.secrets import BOT_TOKEN, MODEL_KEY


class ModelChoice(BaseModel):
    """What model.json holds. An empty provider means that the person chose to have no model."""

    format: int = 1
    provider: str = ""
    name: str = ""
    url: str = ""
    cap_field: str = ""

    @classmethod
    def read(cls, folder: Path) -> "ModelChoice | None":
        path = folder / MODEL_SETTINGS
        try:
            choice = cls.model_validate_json(text) if (text := read_private(path)) else None
        except ValidationError as error:
            first = error.errors()[0]
            why = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise UserError("standalone.bad_model_file", path=path, why=why) from None
        if choice and choice.format > cls().format:
            raise UserError("standalone.newer", path=path)
        return choice

    def save(self, folder: Path) -> None:
        write_private(folder / MODEL_SETTINGS, self.model_dump_json(indent=2) + "\n")

    @property
    def environ(self) -> dict[str, str]:
        return {
            "UNDERSTUDY_MODEL_PROVIDER": self.provider,
            "UNDERSTUDY_MODEL": self.name,
            "UNDERSTUDY_MODEL_URL": self.url,
            "UNDERSTUDY_MODEL_CAP_FIELD": self.cap_field,
        }


def names_a_model(shell: Mapping[str, str]) -> bool:
    """Then the whole model comes from the environment: a stored key must not go to a server that it is not for."""
    return bool(shell.get("UNDERSTUDY_MODEL_PROVIDER", "").strip())


def handlers_environ(folder: Path, shell: Mapping[str, str]) -> dict[str, str]:
    """What the handlers get in place of Lambda's environment. It holds no secret."""
    names = ("UNDERSTUDY_REPOSITORY", *ModelChoice().environ)
    environ = {name: shell.get(name, "") for name in names} | {"UNDERSTUDY_TELEGRAM_URL": _telegram_url(shell)}
    return environ if names_a_model(shell) else environ | (ModelChoice.read(folder) or ModelChoice()).environ


def given_secrets(shell: Mapping[str, str]) -> dict[str, str]:
    token, model_key = (shell.get(name, "").strip() for name in ("UNDERSTUDY_BOT_TOKEN", "UNDERSTUDY_MODEL_KEY"))
    return ({BOT_TOKEN: token} if token else {}) | ({MODEL_KEY: model_key} if model_key or names_a_model(shell) else {})


def _telegram_url(shell: Mapping[str, str]) -> str:
    url = shell.get("UNDERSTUDY_TELEGRAM_URL", "").strip().rstrip("/")
    try:
        parts = urlsplit(url)
        if not url or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            return url
    except ValueError:
        pass
    raise UserError("standalone.bad_telegram_url")
