"""All that a stack has stored, as plain data: to go back to in a sweep, and to keep as a fixture."""

import copy
import json
import shutil
import sqlite3
from base64 import b64decode, b64encode
from collections import namedtuple
from contextlib import closing
from datetime import datetime

from moto.dynamodb.models import dynamodb_backends
from moto.sqs.models import sqs_backends

from tests.stack.on_sqlite import is_on_sqlite
from tests.stack.portrait.kit import items, objects
from understudy.standalone.folder import DATABASE
from understudy.storage.ports import Put
from understudy.storage.queues import QueueMessage
from understudy.template.document import ACCOUNT, REGION

Queued = namedtuple("Queued", "group_id body")
_PRAGMAS = ("journal_mode", "application_id", "user_version")


def queued(stack, function):
    """What waits in a function's queue. Asking moto directly is free, and counts as no receive."""
    if is_on_sqlite(stack):
        select = """SELECT "group", body FROM messages WHERE queue = ? AND state != 'dead' ORDER BY number"""
        return [Queued(*row) for row in stack.home.database.rows(select, (function,))]
    return sqs_backends[ACCOUNT][REGION].queues[stack.functions[function].queue_url.rpartition("/")[2]].messages


def put_objects(stack, bodies):
    present = objects(stack)
    for key in {key for key, _ in present.items() ^ bodies.items()}:
        _, owner, name = key.split("/")
        kept = stack.functions["portrait"].edges.portrait_objects(int(owner))
        kept.delete(name)
        if key in bodies:
            kept.write(name, [bodies[key]], None)


def dump(stack):
    """One JSON value a line: the table's items, the bucket's objects, the queued messages and the time."""
    queues = [name for name, function in stack.functions.items() if function.queue_url]
    rows = [{"now": stack.clock.now().isoformat()}]
    rows += [{"item": item} for item in sorted(items(stack), key=lambda item: (item["pk"]["S"], item["sk"]["S"]))]
    rows += [{"object": key, "base64": b64encode(body).decode()} for key, body in objects(stack).items()]
    rows += [{"queue": name, "group": it.group_id, "body": it.body} for name in queues for it in queued(stack, name)]
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def load(stack, rows):
    table = stack.edges.table
    stack.clock.move_to(datetime.fromisoformat(rows[0]["now"]))
    for number, row in enumerate(rows):
        if "item" in row:
            table.write([Put(row["item"])])
        elif "queue" in row:
            # Its own format comes after this version's, and wins.
            message = QueueMessage(json.loads(row["body"]), row["group"], str(number))
            sender = stack if is_on_sqlite(stack) else stack.functions[row["queue"]]
            sender.edges.queue(row["queue"]).send(message)
    if is_on_sqlite(stack):
        for owner in table.owners():  # Letting an owner in is what gives them a folder for their portrait.
            table.add_owner(owner)
    put_objects(stack, {row["object"]: b64decode(row["base64"]) for row in rows if "object" in row})


def dump_home(stack, path):
    """The database as SQL at `path`, and the home's other files in a folder of that name. Neither may be there yet."""
    home = stack.home
    with closing(sqlite3.connect(home.database.path)) as database, path.open("x", encoding="utf-8") as file:
        pragmas = [f"PRAGMA {name} = {database.execute(f'PRAGMA {name}').fetchone()[0]};" for name in _PRAGMAS]
        file.writelines(f"{line}\n" for line in (f"-- {home.clock.now().isoformat()}", *pragmas, *database.iterdump()))
    shutil.copytree(home.folder, path.with_suffix(""), ignore=shutil.ignore_patterns(f"{DATABASE}*"))


def lay_out_home(path, folder):
    """Make the folder that `dump_home` saw, with none of this version's code. Gives the time of the dump."""
    script = path.read_text("utf-8")
    shutil.copytree(path.with_suffix(""), folder)
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        database.executescript(script)
    return datetime.fromisoformat(script.partition("\n")[0].removeprefix("-- "))


class Snapshot:
    """The table, the portraits, the chats and the time. The queues must be empty."""

    def __init__(self, stack):
        self.stack = stack
        self._restore_table = (_keep_database if is_on_sqlite(stack) else _keep_moto_table)(stack)
        self._objects, self._time = objects(stack), stack.clock.now()
        self._calls, self._shown = list(stack.telegram.calls), dict(stack.telegram._shown)

    def restore(self):
        """The functions start cold, so that reading their secrets is swept too."""
        self._restore_table()
        if self._objects:
            put_objects(self.stack, self._objects)
        self.stack.telegram.calls, self.stack.telegram._shown = list(self._calls), dict(self._shown)
        self.stack.clock.move_to(self._time)
        self.stack.cold_start()


def _keep_moto_table(stack):
    def table():  # A transaction that fails puts a copy in its place.
        return dynamodb_backends[ACCOUNT][REGION].tables[stack.edges.table.name]

    kept = copy.deepcopy(table().items)
    return lambda: setattr(table(), "items", copy.deepcopy(kept))


def _keep_database(stack):
    """All its tables, so the queues also forget the ids that they have seen since."""
    database = stack.home.database
    names = database.rows("SELECT name FROM sqlite_master WHERE type = 'table'")
    kept = {name: database.rows(f"SELECT * FROM {name}") for (name,) in names}

    def restore():
        with database.transaction():
            for name, rows in kept.items():
                database.rows(f"DELETE FROM {name}")
                for row in rows:
                    database.rows(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)

    return restore
