"""UNDERSTUDY_HOME, opened: its table, queues and secrets, with no limit on who may use them."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from understudy.clock import Clock
from understudy.standalone.folder import DATABASE, SECRETS
from understudy.standalone.owners import HomeTable
from understudy.standalone.settings import given_secrets, handlers_environ
from understudy.storage.files import FileSecrets, explained, make_private_folder
from understudy.storage.objects import FolderObjects
from understudy.storage.secrets import WEBHOOK_SECRET
from understudy.storage.sqlite.database import Database, DatabaseFailed
from understudy.storage.sqlite.queues import Messages


class Home:
    def __init__(self, folder: Path, database: Database, shell: Mapping[str, str], clock: Clock) -> None:
        self.folder, self.database, self.shell, self.clock = folder, database, shell, clock
        self.table = HomeTable(database, folder)
        self.messages = Messages(database, clock)
        # The webhook's handler checks a secret. Here only this process calls it, so the secret is never stored.
        self.secrets = FileSecrets(folder / SECRETS, given_secrets(shell) | {WEBHOOK_SECRET: secrets.token_urlsafe()})
        self._portraits: dict[Path, FolderObjects] = {}

    def environ(self) -> dict[str, str]:
        return handlers_environ(self.folder, self.shell)

    def portrait_objects(self, owner: int) -> FolderObjects:
        """The same instance for the same owner, so that what was parsed from it can be kept between invocations."""
        folder = self.table.portrait_folder(owner)
        return self._portraits.setdefault(folder, FolderObjects(folder))


@contextmanager
def open_home(folder: Path, shell: Mapping[str, str], clock: Clock) -> Iterator[Home]:
    """Creates what is missing. A failure of the database leaves the block as a UserError."""
    with explained(folder):
        make_private_folder(folder)
    try:
        with closing(Database(folder / DATABASE)) as database:
            yield Home(folder, database, shell, clock)
    except DatabaseFailed as failure:
        raise failure.error from None
