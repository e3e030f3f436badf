"""An owner's Telegram client: it makes the updates that typing and tapping would."""

import itertools
from dataclasses import dataclass
from typing import Any, Protocol

from understudy.clock import Clock
from understudy.errors import UserError
from understudy.local.telegram import Call, LocalTelegram
from understudy.messages import Button

DEFAULT_OWNER = 1001

# Far from the small ids that a script's raw updates use, so that neither is taken for a redelivery of the other.
_update_ids = itertools.count(1_900_000_001)


class Counterpart(Protocol):
    """What a Phone talks to, such as the local stack."""

    @property
    def telegram(self) -> LocalTelegram: ...

    @property
    def clock(self) -> Clock: ...


@dataclass(frozen=True)
class Phone:
    stack: Counterpart
    owner: int = DEFAULT_OWNER
    language_code: str | None = None

    def message(self, text: str | None, **fields: Any) -> dict[str, Any]:
        content = {"message_id": self.stack.telegram.next_message_id(), **self._where(), "text": text, **fields}
        return {"update_id": next(_update_ids), "message": {k: v for k, v in content.items() if v is not None}}

    def document(self, name: str, content: bytes, **fields: Any) -> dict[str, Any]:
        file_id = f"file-{next(_update_ids)}"
        self.stack.telegram.files[file_id] = content
        document = {"file_id": file_id, "file_unique_id": file_id, "file_name": name, "file_size": len(content)}
        return self.message(None, document=document, **fields)

    def tapping(self, label: str) -> dict[str, Any]:
        """A tap on the newest button ever shown with that label, even if it has since been removed."""
        shown = [(call, button) for call in self.stack.telegram.calls for button in call.buttons]
        matching = [(call, button) for call, button in shown if button.label == label and not button.url]
        if not matching:
            raise UserError("local.no_such_button", label=label)
        # An owner's own comes first. Someone else's is there for the script that tries it.
        own = [pair for pair in matching if pair[0].chat_id == self.owner]
        return self.tapping_on(*(own or matching)[-1])

    def tapping_on(self, call: Call, button: Button) -> dict[str, Any]:
        update_id, where = next(_update_ids), self._where()
        message = {"message_id": call.message_id, "chat": where["chat"], "date": where["date"]}
        query = {"id": str(update_id), "from": where["from"], "chat_instance": "1", "message": message}
        return {"update_id": update_id, "callback_query": query | {"data": button.data}}

    def _where(self) -> dict[str, Any]:
        sender = {"id": self.owner, "is_bot": False, "first_name": "Owner", "language_code": self.language_code}
        chat = {"id": self.owner, "type": "private"}
        return {"from": sender, "chat": chat, "date": int(self.stack.clock.now().timestamp())}
