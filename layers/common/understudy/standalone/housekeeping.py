"""Deleting what has expired, which AWS does by itself."""

import shutil
from datetime import datetime, timedelta

from understudy.standalone.home import Home

_REWRITE_EVERY = timedelta(days=1)


class Housekeeping:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._rewritten: datetime | None = None

    def run(self) -> None:
        """Called each minute. With nothing expired and an empty log, it writes nothing."""
        home, now = self._home, self._home.clock.now()
        expired = home.table.delete_expired(now) + home.messages.delete_expired()
        is_time = self._rewritten is None or abs(now - self._rewritten) >= _REWRITE_EVERY
        if expired and is_time and self._has_room():
            home.database.erase_deleted()
            self._rewritten = now
        else:
            home.database.empty_log()

    def _has_room(self) -> bool:
        """A rewrite needs a second copy for a moment, and is not worth stopping the bot for a full disk."""
        return shutil.disk_usage(self._home.folder).free > 2 * self._home.database.path.stat().st_size
