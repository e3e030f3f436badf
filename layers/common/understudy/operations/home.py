"""The home folder of `understudy run`, as something to operate on."""

from dataclasses import dataclass

from understudy.operations.stack import Deployed
from understudy.standalone.edges import HomeEdges
from understudy.standalone.home import Home


@dataclass(frozen=True)
class AtHome(Deployed):
    """Stands where a deployed stack would, so that each operating command is written once."""

    home: Home

    @classmethod
    def of(cls, home: Home) -> "AtHome":
        return cls(str(home.folder), {}, HomeEdges(home), home)
