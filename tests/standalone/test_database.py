"""A database that cannot be used is one line, and is left as it was."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.standalone.rig import serving, until
from understudy.clock import Clock
from understudy.errors import UserError
from understudy.standalone.home import open_home
from understudy.storage.sqlite.database import DatabaseFailed


def contents(folder):
    return {path.name: body for path in folder.glob("*.db*") if "-shm" not in path.name and (body := path.read_bytes())}


def overwrite(path, at, content):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(content)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def someone_elses(path):
    path.unlink()
    execute(path, "CREATE TABLE recipes (name)")


def only_the_log(path):
    path.unlink()
    path.with_name(f"{path.name}-wal").write_bytes(b"the last writes")


@pytest.mark.parametrize("command", [["run"], ["doctor", "--local"], ["portrait"]], ids=" ".join)
@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda path: path.write_text("not a database, but a note " * 100), "damaged"),
        (lambda path: os.truncate(path, 6000), "damaged"),
        (lambda path: overwrite(path, 4096, b"\xff" * 64), "damaged"),
        (someone_elses, "damaged"),
        (only_the_log, "damaged"),
        (lambda path: execute(path, "PRAGMA user_version = 2"), "newer version"),
    ],
    ids=["text", "cut short", "a bad page", "someone else's", "only the log", "newer"],
)
def test_a_database_that_cannot_be_trusted_is_refused(folder, understudy, command, spoil, told):
    with open_home(folder, {}, Clock()) as home:
        home.table.add_owner(1001)
    spoil(folder / "understudy.db")
    before = contents(folder)
    [line] = understudy(*command, status=1).err.splitlines()
    assert told in line
    assert contents(folder) == before


def test_the_log_of_a_killed_process_is_not_copied_into_a_damaged_database(folder, tmp_path, understudy):
    with open_home(tmp_path / "live", {}, Clock()) as home:
        home.database.empty_log()
        home.table.add_owner(1001)
        for name in ("understudy.db", "understudy.db-wal"):
            shutil.copy(home.folder / name, folder)
    overwrite(folder / "understudy.db", 4096 * 5, b"\xff" * 64)
    before = contents(folder)
    assert "damaged" in understudy("run", status=1).err
    assert contents(folder) == before


def test_damage_that_is_met_later_stops_all_writing(folder):
    with pytest.raises(UserError, match="damaged"), open_home(folder, {}, Clock()) as home:  # noqa: PT012
        home.database.empty_log()
        home.table.add_owner(1001)
        overwrite(folder / "understudy.db", 4096 * 5, b"\xff" * 4096 * 3)
        before = contents(folder)
        home.database.rows("PRAGMA shrink_memory")
        with pytest.raises(DatabaseFailed):
            home.messages.ready()
        home.table.add_owner(2002)
    assert contents(folder) == before


def test_a_full_disk_stops_the_bot_and_the_next_start_answers(folder, clock, api, person, model):
    arrived, let_go = model.hold("think hard")
    with serving(folder, clock) as home:
        person.says("think hard " * 350)
        assert arrived.wait(60)
        home.database.rows("VACUUM")
        home.database.rows("PRAGMA max_page_count = 1")
        let_go.set()
        until(lambda: home.stopped_by)
    assert "is full" in str(home.stopped_by[0].error)
    assert person.shown == []
    with serving(folder, clock):
        person.sees("Noted.")


def test_a_folder_that_cannot_be_made_is_named(tmp_path, monkeypatch, understudy):
    (tmp_path / "file").touch()
    monkeypatch.setenv("UNDERSTUDY_HOME", str(tmp_path / "file" / "home"))
    [line] = understudy("run", status=1).err.splitlines()
    assert str(tmp_path / "file") in line
