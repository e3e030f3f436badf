"""Opening the home folder for a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from understudy import texts
from understudy.clock import Clock
from understudy.errors import UserError
from understudy.operations.home import AtHome
from understudy.operations.stack import explained
from understudy.standalone.folder import has_database, home_folder
from understudy.standalone.home import open_home
from understudy.telegram.errors import TelegramError


@contextmanager
def at_home(clock: Clock | None = None, *, create: bool = False) -> Iterator[AtHome]:
    """Inside it, a failure of the database or a refusal by Telegram becomes one clear line."""
    folder = home_folder(os.environ)
    if not (create or has_database(folder)):
        raise UserError("standalone.nothing_kept", folder=folder)
    with texts.for_standalone(), open_home(folder, os.environ, clock or Clock()) as home:
        try:
            yield AtHome.of(home)
        except TelegramError as error:
            raise explained(error) from None
