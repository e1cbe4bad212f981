"""Many people at once, in the app's threads, while commands run in other processes."""

import json
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from apibank.annotate.approvals import approvals_of, authors
from apibank.annotate.workflow import approve, submit
from apibank.audit import rating
from apibank.core.records import Status
from apibank.formats.files import InputFile, read_paths
from apibank.formats.registry import read_dialogues
from apibank.store import accounts
from apibank.store.datasets import dataset_sizes, get_dataset
from apibank.store.dialogues import iterate_dialogues
from apibank.store.exchange.exporting import export_dataset
from apibank.store.exchange.importing import import_dialogues
from apibank.store.people import Role, join
from apibank.store.queue import claim_next
from apibank.store.reviews import add_comment, open_comments

from support.auditing import USABLE, new_audit
from support.drafting import ALARM, add, draft, submitted
from support.storage import is_sound
from support.workload import chat_rows

PEOPLE = [f"person {number}" for number in range(30)]
ITEMS, RATERS, IMPORTED = 100, 3, 1000


def contents(size, prefix="chat"):
    return read_dialogues([InputFile("chat.jsonl", chat_rows(size, prefix).encode())])


def command(db, *arguments):
    line = [sys.executable, "-m", "apibank", *map(str, arguments), "--db", db.path, "--json"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_thirty_people_rate_write_and_verify_during_imports_exports_and_a_backup(db, tmp_path):
    current = new_audit(db, ITEMS, raters=RATERS)
    (tmp_path / "chat.jsonl").write_text(chat_rows(IMPORTED))
    start, jobs_done = threading.Barrier(len(PEOPLE)), threading.Event()
    ratings, approvals, comments = [], [], []

    def work(user):
        start.wait()
        join(db, user)
        stored = draft(db, user=user)
        for line in ALARM:
            stored = add(db, stored, line, user=user)
            while len(ratings) < len(stored.dialogue.turns) * ITEMS and (item := rating.claim_next(db, current, user)):
                for _ in range(2):  # A double click.
                    rating.rate(db, current, item, USABLE.replace(note=user), user=user)
                ratings.append((item.key, user))
        submit(db, stored, user=user)
        start.wait()
        while other := claim_next(db, user):
            approvals.append((approve(db, other, user=user).key, user))
        while not jobs_done.wait(0.5):
            comments.append(text := f"{user} {db.now()}")
            add_comment(db, stored, None, text, user=user)

    def work_or_release_the_others(user):
        try:
            work(user)
        except BaseException:
            start.abort()
            raise

    with ThreadPoolExecutor(40) as pool:
        working = [pool.submit(work_or_release_the_others, user) for user in PEOPLE]
        jobs = [
            pool.submit(command, db, "import", tmp_path / "chat.jsonl", "--dataset", "by command"),
            pool.submit(command, db, "export", "starter", "--output", tmp_path / "starter.jsonl"),
            pool.submit(command, db, "backup"),
            pool.submit(import_dialogues, db, contents(IMPORTED), "by page", user="lead"),
            pool.submit(export_dataset, db, "made", "native", tmp_path / "made.jsonl"),
        ]
        try:
            by_command, _, backup, by_page, exported = (job.result() for job in jobs)
        finally:
            jobs_done.set()
        assert [repr(error) for each in working if (error := each.exception())] == []

    assert is_sound(db.path) and is_sound(backup["output"])
    assert sorted(map(tuple, db.rows("SELECT item, note FROM audit_ratings"))) == sorted(set(ratings))
    assert list(Counter(item for item, _ in ratings).values()) == [RATERS] * ITEMS
    approved = db.rows("SELECT dialogue, person FROM reviews WHERE action = 'approved'")
    assert sorted(map(tuple, approved)) == sorted(approvals)
    assert len(dict(approvals)) == len(approvals) == len(PEOPLE)
    assert sorted(db.column("SELECT text FROM comments")) == sorted(comments)
    written = list(iterate_dialogues(db, "my-gold", [Status.APPROVED]))
    assert sorted(each.author for each in written) == sorted(PEOPLE)
    assert {len(each.dialogue.turns) for each in written} == {len(ALARM)}
    sizes = dataset_sizes(db)
    assert by_command["added"] == by_page.added == sizes["by command"].dialogues == sizes["by page"].dialogues
    assert (by_page.added, exported.dialogues) == (IMPORTED, ITEMS)


def test_people_can_save_while_an_import_is_being_built(db):
    def save_meanwhile(stage, done, total):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(draft, db, "Hello", user=f"person {done}").result()

    import_dialogues(db, contents(3), "new", user="lead", progress=save_meanwhile)
    assert [each.dialogue.id for each in iterate_dialogues(db, "new")] == ["chat-0", "chat-1", "chat-2"]
    assert dataset_sizes(db)["my-gold"].dialogues == 3
    assert is_sound(db.path)


def test_an_import_keeps_the_history_of_people_who_have_no_account_here(db, tmp_path):
    approve(db, submitted(db, user="ana"), user="ben")
    export_dataset(db, "my-gold", "native", tmp_path / "theirs.jsonl")
    accounts.invite(db, "Cy", Role.LEAD, user="Cy")
    import_dialogues(db, read_dialogues(read_paths([tmp_path / "theirs.jsonl"])), "theirs", user="Cy")
    [imported] = iterate_dialogues(db, "theirs")
    assert (get_dataset(db, "theirs").created_by, authors(db, imported)) == ("ana", ["ana"])
    assert [each.person for each in approvals_of(db, imported.key)] == ["ben"]


def test_the_same_file_imported_by_several_people_at_once_is_added_once(db):
    same = contents(200)
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda user: import_dialogues(db, same, "new", user=user), PEOPLE[:4]))
    assert sorted((each.added, each.unchanged) for each in outcomes) == [(0, 200)] * 3 + [(200, 0)]


def test_an_export_shows_one_moment_whatever_is_saved_meanwhile(db, tmp_path):
    drafts = [draft(db, "Hello", user=user) for user in PEOPLE[:2]]
    export_dataset(db, "my-gold", "native", tmp_path / "before.jsonl", [Status.DRAFT])

    def save_meanwhile(stage, done, total):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(add_comment, db, drafts[1], None, f"Note {done}", user="Ana").result()

    export_dataset(db, "my-gold", "native", tmp_path / "during.jsonl", [Status.DRAFT], save_meanwhile)
    assert len(open_comments(db, drafts[1].key)) == 2
    assert (tmp_path / "during.jsonl").read_bytes() == (tmp_path / "before.jsonl").read_bytes()
