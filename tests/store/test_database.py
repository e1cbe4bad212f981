import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from apibank.core.errors import InputError
from apibank.store import people
from apibank.store.database import FairLock, StorageError
from apibank.store.migrations import open_database


def test_writers_that_read_first_wait_for_each_other(db):
    db.execute("CREATE TABLE counter (n)")
    db.insert("counter", n=0)

    def add_one(_):
        with db.write():
            db.execute("UPDATE counter SET n = ?", db.value("SELECT n FROM counter") + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(100)))
    assert db.value("SELECT n FROM counter") == 100


def test_a_thread_leaves_its_connection_to_the_next_unless_it_is_in_a_transaction(db):
    def on_a_thread(*statements):
        def work():
            for statement in statements:
                db.execute(statement)
            return db.value("SELECT count(*) FROM temp.sqlite_master")

        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work).result()

    assert on_a_thread("CREATE TEMP TABLE mine (n)", "INSERT INTO mine VALUES (1)") == 1
    assert on_a_thread("BEGIN") == 1
    assert on_a_thread() == 0


def test_a_failed_inner_write_leaves_the_outer_one_standing(db):
    with db.write():
        people.join(db, "Ana")
        with pytest.raises(InputError), db.write():
            people.join(db, "Ben")
            people.join(db, "")
    assert people.people(db) == ["Ana"]


def test_processes_that_start_on_a_new_file_together_make_it_once(tmp_path):
    command = [sys.executable, "-m", "apibank", "datasets", "--json", "--db", tmp_path / "new.db"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    outputs = {process.communicate(timeout=120)[0] for process in processes}
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert len(outputs) == 1


def test_a_new_database_whose_filling_fails_is_made_afresh_next_time(tmp_path):
    with pytest.raises(ZeroDivisionError):
        open_database(tmp_path / "new.db", fill=lambda db: people.join(db, "Ana") and 1 / 0)
    assert people.people(open_database(tmp_path / "new.db", fill=lambda db: people.join(db, "Ben"))) == ["Ben"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE recipes (name)", "another program's database"),
        (f"PRAGMA application_id = {int.from_bytes(b'APIB')}; PRAGMA user_version = 99", "format version 99"),
    ],
)
def test_a_database_that_is_not_ours_to_read_is_refused_untouched(tmp_path, script, cause):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.executescript(script)
    before = (tmp_path / "other.db").read_bytes()
    with pytest.raises(StorageError, match=cause):
        open_database(tmp_path / "other.db")
    assert (tmp_path / "other.db").read_bytes() == before


def test_a_full_disk_gives_a_message_and_loses_nothing(db):
    people.join(db, "Ana")
    db.execute(f"PRAGMA max_page_count = {db.value('PRAGMA page_count')}")
    with pytest.raises(StorageError, match="the disk is full"), db.write():
        db.execute("DELETE FROM people")
        db.insert("people", name="x" * 10**6, folded="x", joined_at="")
    assert people.people(db) == ["Ana"]


def test_a_name_in_another_spelling_is_the_same_person(db):
    assert [people.join(db, name) for name in (" Zoë  Li ", "zoe\u0308 li")] == ["Zoë Li", "Zoë Li"]


def test_a_write_inside_a_snapshot_always_fails_and_not_only_on_a_busy_day(db):
    with db.snapshot(), pytest.raises(RuntimeError, match="inside"):
        people.join(db, "Ana")
    assert people.join(db, "Ana") == "Ana"


def test_writers_take_their_turns_in_the_order_in_which_they_asked():
    lock, order = FairLock(), []

    def write(number):
        with lock.wait(60):
            order.append(number)

    with ThreadPoolExecutor(8) as pool, lock.wait(0) as first:
        with lock.wait(0) as impatient:
            assert (first, impatient) == (True, False)
        for number in range(8):
            pool.submit(write, number)
            while len(lock._queue) < number + 2:
                time.sleep(0.001)
    assert order == list(range(8))
