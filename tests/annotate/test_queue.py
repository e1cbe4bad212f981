from concurrent.futures import ThreadPoolExecutor

from apibank.annotate import workflow
from apibank.annotate.editing import edit_text
from apibank.core.records import Status
from apibank.store import queue
from apibank.store.derived.findings import check_changed
from apibank.store.dialogues import add_dialogues
from apibank.store.queue import LEASE, QueueSize, claim_next, queue_size
from apibank.store.reviews import flag_for_review

from support.building import dialogue
from support.drafting import ALARM, submitted


def test_nobody_is_handed_their_own_dialogue(db, people):
    hers, his = submitted(db, user="ana"), submitted(db, user="ben")
    assert (claim_next(db, "ana"), claim_next(db, "ben")) == (his, hers)
    assert queue_size(db, "ana") == QueueSize(flagged=0, submitted=1, imported=0, own=1)


def test_verifiers_who_ask_at_once_get_different_dialogues(db):
    keys = {submitted(db).key for _ in range(3)}
    with ThreadPoolExecutor(5) as pool:
        claimed = [each.key for each in pool.map(lambda name: claim_next(db, name), "vwxyz") if each]
    assert sorted(claimed) == sorted(keys)


def test_a_verifier_keeps_their_dialogue_until_they_skip_or_abandon_it(db, clock):
    first, second = submitted(db), submitted(db)
    assert claim_next(db, "ben") == claim_next(db, "ben") == first
    assert claim_next(db, "ben", skipped=[first.key]) == second
    assert claim_next(db, "cy", skipped=[first.key]) is None
    clock.advance(LEASE)
    assert claim_next(db, "cy", skipped=[first.key]) == second


def test_an_abandoned_correction_reaches_a_verifier(db, imported, clock):
    fixed = edit_text(db, imported, "t5", "Done.", user="ben")
    assert claim_next(db, "cy") is None
    clock.advance(LEASE)
    assert claim_next(db, "cy") == fixed


def test_flagged_gold_comes_first_and_is_scored_until_someone_decides(db, imported):
    waiting = submitted(db)
    flag_for_review(db, imported, "t3", "Wrong time", user="ana")
    stored = claim_next(db, "ben")
    assert (stored.key, stored.status) == (imported.key, Status.IMPORTED)
    assert workflow.keep(db, stored, user="ben").status is Status.IMPORTED
    assert claim_next(db, "ben") == waiting
    assert claim_next(db, "ben", "theirs") is None


def test_a_flag_brings_approved_gold_back_to_the_person_who_approved_it(db, people):
    approved = workflow.approve(db, submitted(db), user="ben")
    db.execute("UPDATE reviews SET created_at = '2020-01-01T00:00:00.000+00:00'")
    flag_for_review(db, approved, None, "Unanswerable", user="cy")
    assert workflow.request_changes(db, claim_next(db, "ben"), user="ben").status is Status.CHANGES_REQUESTED
    assert queue_size(db, "cy").flagged == 0


def test_imported_dialogues_come_with_errors_first_then_warnings(db, imported, starter):
    warned = dialogue("User: What day is it?", "GetToday()", "AI: Day 4711.", world=starter, id="warned")
    faulty = dialogue("User: Sign me in.", ALARM[1], "AI: Done.", world=starter, id="faulty")
    add_dialogues(db, "theirs", [warned, faulty], user="ana")
    assert claim_next(db, "ana") is None
    order = []
    while stored := claim_next(db, "ana", "theirs"):
        order.append(workflow.keep(db, stored, user="ana").dialogue.id)
    assert order == ["faulty", "warned", "example"]


def test_a_verifier_does_not_wait_for_a_large_dataset_to_be_checked(db, imported, starter, monkeypatch):
    monkeypatch.setattr(queue, "MOST_CHECKED_FIRST", 1)
    faulty = dialogue("User: Sign me in.", ALARM[1], "AI: Done.", world=starter, id="faulty")
    add_dialogues(db, "theirs", [faulty], user="ana")
    assert claim_next(db, "ana", "theirs") == imported
    check_changed(db, "theirs")
    assert claim_next(db, "ana", "theirs").dialogue.id == "faulty"


def test_loading_the_queue_again_neither_prolongs_a_claim_nor_gives_away_a_fix_in_hand(db, imported, clock):
    waiting = submitted(db)
    assert claim_next(db, "ben") == waiting
    clock.advance(LEASE / 2)
    edit_text(db, imported, "t5", "Done.", user="ana")
    assert (claim_next(db, "ana"), claim_next(db, "ben"), claim_next(db, "cy")) == (None, waiting, None)
    clock.advance(LEASE / 2)
    assert claim_next(db, "cy") == waiting
