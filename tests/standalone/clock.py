from datetime import datetime
from pathlib import Path

from understudy.clock import Clock


class FileClock(Clock):
    """The time of day is in a file, so that a test can move it for another process. Deadlines run in real time."""

    def __init__(self, path):
        self.path = Path(path)

    def now(self):
        return datetime.fromisoformat(self.path.read_text())

    def move_to(self, when):
        (next_time := self.path.with_suffix(".next")).write_text(when.isoformat())
        next_time.replace(self.path)
