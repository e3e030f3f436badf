"""Finding the very items that an Alert calls damaged."""

import importlib
from contextlib import suppress

from understudy.storage.keys import ONLY, Item, Kind, partition
from understudy.storage.ports import Table
from understudy.storage.records import Damaged, Record, from_item

# Between them, these import every kind of record that can raise an Alert.
_SERVICES = ("understudy.chat.commands", "understudy.tick.service")


def damaged_keys(table: Table, owner: int, kind: Kind) -> list[Item]:
    for service in _SERVICES:
        importlib.import_module(service)
    shapes = [shape for shape in Record.__subclasses__() if shape.kind == kind]
    items = table.items(partition(kind, owner))
    return [{"pk": item["pk"], "sk": item["sk"]} for item in items if shapes and not _is_readable(item, shapes)]


def _is_readable(item: Item, shapes: list[type[Record]]) -> bool:
    """Records that share a kind are told apart by a fixed id, where they have one."""
    named = [shape for shape in shapes if shape.model_fields["id"].default == item["sk"]["S"]]
    for shape in named or [shape for shape in shapes if shape.model_fields["id"].default == ONLY]:
        with suppress(Damaged):
            from_item(shape, item)
            return True
    # The owner's lock is a bare item among the records of its kind.
    return bool(item["sk"]["S"] == "lock" and "data" not in item)
