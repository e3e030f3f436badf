"""How a call to Telegram fails, sorted by what the caller may do next. None holds the token or a message's text."""


class TelegramError(Exception):
    def __init__(self, reason: str = "", status: int | None = None) -> None:
        super().__init__(f"{reason} (HTTP {status})" if status else reason)
        self.status = status


class Blocked(TelegramError):
    """The owner has blocked the bot. Nothing reaches them until they return."""


class NotSent(TelegramError):
    """Surely not delivered, so another try cannot double it. `status` is None when Telegram was never reached."""


class OutcomeUnknown(TelegramError):
    """It may have been delivered, wholly or in part. The client never tries again: that is the caller's choice."""


def rejects_token(error: TelegramError) -> bool:
    """A revoked token gets 401; an empty or misshapen one, 404."""
    return error.status in (401, 404)
