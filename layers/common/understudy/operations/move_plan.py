"""What a move does with each item, given this folder's copy, the stack's, and what was moved before."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Literal

from understudy.operations.move_items import SETTINGS_AND_STATE, ItemName, has_expired, revision
from understudy.operations.move_ledger import Ledger
from understudy.plugins.installed import Installed
from understudy.schedules.routines import Routine
from understudy.storage.keys import Item, Kind
from understudy.storage.records import Damaged, R, from_item

Fate = Literal["copied", "same", "kept", "deleted"]
"""`kept`: the stack has its own version, which stays. `deleted`: the stack has had it, and no longer does."""

FINISHED = "finished"
"""In the ledger once a move has gone through all the items."""
_LEFT = ("kept", "deleted")


def fate_of(here: str | None, there: str | None, moved: str | None) -> Fate:
    """By the three revisions. None is for a thing that is not in that place, or was never moved."""
    if here == there:
        return "same"
    if there is None:
        return "deleted" if moved else "copied"
    return "copied" if there == moved else "kept"


class Plan:
    """The fate of each of this folder's items. Those that depend on a plugin or a Routine stay behind with it."""

    def __init__(
        self, here: Mapping[ItemName, Item], there: Mapping[ItemName, Item], ledger: Ledger, now: datetime
    ) -> None:
        self._here, self.there, self._ledger, self._now = here, there, ledger, now
        self._own_state = self._plugins_with_their_own_state()
        self.plugins_left = self._plugins_left()
        """The plugins of which nothing is copied, each with the reason."""
        self.fates = {name: self._fate(name) for name in here}

    def plugins_kept(self) -> list[str]:
        """The plugins that the stack has, and whose data from here it does not get."""
        names = {name.id.partition("/")[0] for name in self._here if name.kind is Kind.PLUGINSTATE and self._lost(name)}
        others = {name for name, fate in self.plugins_left.items() if fate == "kept"}
        return sorted((names - self.plugins_left.keys()) | others)

    def _lost(self, name: ItemName) -> bool:
        return self.fates[name] in _LEFT and self._ledger.get(str(name)) != revision(self._here[name])

    def _fate(self, name: ItemName) -> Fate:
        alone = self._alone(name)
        return (alone == "copied" and self._held_back(name)) or alone

    def _held_back(self, name: ItemName) -> Fate | None:
        match name.kind:
            case Kind.PLUGIN | Kind.PLUGINSTATE:
                plugin = name.id.partition("/")[0]
                is_in_use = name.kind is Kind.PLUGINSTATE and plugin in self._own_state
                return self.plugins_left.get(plugin, "kept" if is_in_use else None)
            case Kind.ROUTINE if routine := _opened(Routine, self._here[name]):
                return self.plugins_left.get(routine.plugin)
            case Kind.DUE if (its_routine := ItemName(Kind.ROUTINE, name.id)) in self._here:
                return fate if (fate := self._fate(its_routine)) in _LEFT else None
        return None

    def _alone(self, name: ItemName) -> Fate:
        here, there, moved = self._here.get(name), self.there.get(name), self._ledger.get(str(name))
        if here and there and moved is None and self._gives_way(name, here, there):
            return "copied"
        return fate_of(revision(here) if here else None, revision(there) if there else None, moved)

    def _gives_way(self, name: ItemName, here: Item, there: Item) -> bool:
        """Pressing Start leaves default settings and state on a stack. A newer version's item is never overwritten."""
        is_default = name.kind in SETTINGS_AND_STATE and self._ledger.get(FINISHED) is None
        is_replaceable = is_default and _format(there) <= _format(here) and revision(there) != revision(here)
        return is_replaceable or has_expired(there, self._now)

    def _plugins_with_their_own_state(self) -> set[str]:
        """Those whose state on the stack is not as a move left it. Its keys may refer to each other, so it is one."""
        names = (name for name in self._here.keys() | self.there.keys() if name.kind is Kind.PLUGINSTATE)
        return {name.id.partition("/")[0] for name in names if self._alone(name) in _LEFT}

    def _plugins_left(self) -> dict[str, Fate]:
        left: dict[str, Fate] = {}
        for name in (name for name in self._here if name.kind is Kind.PLUGIN):
            fate = self._alone(name)
            if name not in self.there and (fate == "deleted" or name.id in self._own_state):
                left[name.id] = "deleted"
            elif fate == "kept" and not self._is_same_installation(name):
                left[name.id] = "kept"
        return left

    def _is_same_installation(self, name: ItemName) -> bool:
        """True if the stack's plugin came from here, and has only been disabled or enabled since."""
        here, there = (_opened(Installed, items[name]) for items in (self._here, self.there))
        return bool(here and there and here.but(enabled=there.enabled) == there)


def _opened(shape: type[R], item: Item) -> R | None:
    with suppress(Damaged):
        return from_item(shape, item)
    return None


def _format(item: Item) -> int:
    return int(item.get("format", {}).get("N", 0))
