import pytest

from apibank.annotate import approvals, findings, guessing, saving, workflow
from apibank.annotate.editing import add_text, delete_turn, edit_call, edit_text, restore_revision
from apibank.annotate.workflow import next_own
from apibank.core.errors import ConflictError, InputError
from apibank.core.records import Result, Severity, Status
from apibank.core.turns import with_call
from apibank.store import people
from apibank.store.alternatives import add_alternative
from apibank.store.datasets import set_archived
from apibank.store.dialogues import add_dialogues, as_of, get_dialogue, revisions_of
from apibank.store.drafts import written_by
from apibank.store.queue import claim_next, corrections_waiting
from apibank.store.reviews import add_comment, open_comments
from apibank.ui.annotate.history import history_html

from support.building import dialogue, dialogues_in
from support.drafting import ALARM, call, draft, submitted, turn_id

pytestmark = pytest.mark.usefixtures("people")


def reworded(db, stored, user, text="Done."):
    return edit_text(db, stored, turn_id(stored, 5), text, user=user)


def test_a_password_from_nowhere_blocks_submission_and_cannot_be_waived(db):
    stored = draft(db, "Sign me in, I am amara.okafor.", ALARM[1], "Done.")
    with pytest.raises(InputError, match=r"Turn 2: .*password"):
        workflow.submit(db, stored, user="ana")
    with pytest.raises(InputError, match="cannot be dismissed"):
        findings.waive(db, stored, findings.check(db, stored).errors[0], "Trust me", user="ana")


def test_a_waiver_needs_a_reason_and_follows_its_turn_but_covers_no_other_warning(db):
    stored = draft(db, *ALARM[:4], "It is set, and will ring 37 times.")
    [warning] = findings.check(db, stored).findings
    assert warning.severity is Severity.WARNING
    with pytest.raises(InputError, match="reason"):
        findings.waive(db, stored, warning, " ", user="ana")
    findings.waive(db, stored, warning, "A joke", user="ana")
    stored = add_text(db, stored, "user", "Hello", before=turn_id(stored, 1), user="ana")
    assert [each.reason for each in findings.waivers_of(db, stored, findings.check(db, stored).findings).values()] == [
        "A joke"
    ]
    stored = edit_text(db, stored, turn_id(stored, 6), "It will ring 59 times.", user="ana")
    assert findings.waivers_of(db, stored, findings.check(db, stored).findings) == {}


def test_a_waived_near_duplicate_stays_waived_when_its_likeness_changes(db):
    request = "Please work out six times seven for me, as I need it for the table that I am making{}."
    submitted(db, request.format(""), "[Calculator(formula='6*7')]", "It is 42.")
    stored = draft(db, request.format(""), "[Calculator(formula='6*7')]", "It is 42.")
    [warning] = findings.check(db, stored).findings
    findings.waive(db, stored, warning, "A twin on purpose", user="ana")
    stored = edit_text(db, stored, turn_id(stored, 1), request.format(" now"), user="ana")
    [reworded] = findings.waivers_of(db, stored, findings.check(db, stored).findings)
    assert (reworded.check, reworded.message != warning.message) == ("near-duplicate", True)


def test_a_second_person_approves_and_only_then_is_it_scored(db):
    stored = submitted(db)
    with pytest.raises(InputError, match="someone else"):
        workflow.approve(db, stored, user="ana")
    assert dialogues_in(db, "my-gold") == []
    workflow.approve(db, stored, user="ben")
    assert dialogues_in(db, "my-gold") == [stored.dialogue]


def test_someone_alone_approves_their_own_work_and_it_is_recorded_as_such(db):
    db.execute("DELETE FROM people")
    people.join(db, "ana")
    stored = submitted(db)
    assert claim_next(db, "ana") is None
    assert workflow.approve(db, next_own(db, "ana"), user="ana").status is Status.APPROVED
    assert [each.own for each in approvals.approvals_of(db, stored.key)] == [True]


def test_a_dataset_can_allow_approving_ones_own_work(db):
    stored = submitted(db)
    assert next_own(db, "ana") is None
    workflow.set_review_rules(db, "my-gold", approvals_needed=1, solo=True, user="ana")
    assert next_own(db, "ana") == stored


def test_two_approvals_must_come_from_two_people(db):
    stored = submitted(db)
    workflow.set_review_rules(db, "my-gold", approvals_needed=2, solo=False, user="ana")
    stored = workflow.approve(db, stored, user="ben")
    assert stored.status is Status.SUBMITTED
    assert claim_next(db, "ben") is None
    with pytest.raises(InputError, match="already"):
        workflow.approve(db, stored, user="ben")
    assert workflow.approve(db, claim_next(db, "cy"), user="cy").status is Status.APPROVED


def test_lowering_the_approvals_needed_approves_what_has_enough(db):
    stored = submitted(db)
    workflow.set_review_rules(db, "my-gold", approvals_needed=2, solo=False, user="ana")
    workflow.approve(db, stored, user="ben")
    workflow.set_review_rules(db, "my-gold", approvals_needed=1, solo=False, user="ana")
    assert dialogues_in(db, "my-gold") == [stored.dialogue]


def test_an_edit_voids_approvals_and_makes_the_fixer_an_author(db):
    stored = reworded(db, workflow.approve(db, submitted(db), user="ben"), "ben")
    assert (stored.status, approvals.approvals_of(db, stored.key)) == (Status.SUBMITTED, [])
    assert approvals.authors(db, stored) == ["ana", "ben"]
    workflow.submit(db, stored, user="ben")
    assert [claim_next(db, name) is None for name in ("ana", "ben", "cy")] == [True, True, False]


def test_a_decision_on_a_revision_that_has_been_replaced_is_refused(db):
    seen = submitted(db)
    reworded(db, seen, "ana")
    with pytest.raises(ConflictError):
        workflow.approve(db, seen, user="ben")
    assert approvals.approvals_of(db, seen.key) == []


def test_changes_are_requested_with_comments_and_the_verifier_then_sees_what_changed(db):
    first = submitted(db)
    with pytest.raises(InputError, match="Say what to change"):
        workflow.request_changes(db, first, user="ben")
    add_comment(db, first, turn_id(first, 5), "Say when.", user="ben")
    stored = workflow.request_changes(db, first, user="ben")
    assert [each.key for each in written_by(db, "ana", Status.CHANGES_REQUESTED)] == [stored.key]
    stored = workflow.submit(db, reworded(db, stored, "ana", "It is set for 7:15."), user="ana")
    assert approvals.revision_to_compare(db, stored) == first.number
    workflow.approve(db, stored, user="ben")
    assert open_comments(db, stored.key) == []


def test_a_rejection_needs_a_reason_and_can_be_reopened(db):
    stored = submitted(db)
    for reason in ("", "Other"):
        with pytest.raises(InputError, match="reason"):
            workflow.reject(db, stored, reason, user="ben")
    stored = workflow.reject(db, stored, "Unnatural", user="ben")
    with pytest.raises(InputError, match="Reopen"):
        reworded(db, stored, "ana")
    assert workflow.reopen(db, stored, user="ana").status is Status.DRAFT


def test_a_mistaken_rejection_of_imported_gold_can_be_taken_back(db, imported):
    workflow.reopen(db, workflow.reject(db, imported, "Duplicate", user="ben"), user="ben")
    assert dialogues_in(db, "theirs") == [imported.dialogue]


def test_a_correction_keeps_the_original_and_is_scored_once_approved(db, imported):
    fixed = workflow.submit(db, reworded(db, imported, "ben"), user="ben")
    assert (dialogues_in(db, "theirs"), corrections_waiting(db)) == ([], 1)
    workflow.approve(db, claim_next(db, "ana"), user="ana")
    assert (dialogues_in(db, "theirs"), corrections_waiting(db)) == ([fixed.dialogue], 0)
    assert as_of(db, imported.key, 1) == imported.dialogue


def test_turning_a_correction_down_brings_the_original_back_into_scoring(db, imported):
    stored = workflow.revert(db, reworded(db, imported, "ben"), user="cy")
    assert (stored.status, dialogues_in(db, "theirs")) == (Status.IMPORTED, [imported.dialogue])


def test_undoing_a_correction_restores_the_status_and_the_approvals(db):
    approved = workflow.approve(db, submitted(db), user="ben")
    stored = saving.undo(db, reworded(db, approved, "cy"), user="cy")
    assert stored.status is Status.APPROVED
    assert [each.person for each in approvals.approvals_of(db, stored.key)] == ["ben"]


def test_a_fix_that_left_an_error_cannot_be_approved(db, imported):
    broken = delete_turn(db, imported, "t2", user="ben")
    with pytest.raises(InputError, match="cannot be approved"):
        workflow.approve(db, broken, user="cy")


def test_another_right_answer_keeps_the_status_and_the_approvals(db):
    approved = workflow.approve(db, submitted(db), user="ben")
    stored = add_alternative(db, approved, turn_id(approved, 4), 0, call("GetToday()"), user="cy")
    assert (stored.status, stored.number) == (Status.APPROVED, approved.number + 1)
    assert stored.dialogue.turns[3].calls[0].alternatives == (call("GetToday()"),)
    assert (len(approvals.approvals_of(db, stored.key)), approvals.last_review(db, stored.key).person) == (1, "cy")
    with pytest.raises(InputError, match="already"):
        add_alternative(db, stored, turn_id(stored, 4), 0, call("GetToday()"), user="cy")


def test_calls_stay_hidden_from_each_verifier_until_they_have_guessed_once(db):
    stored = submitted(db)
    guessing.record_guess(db, stored, turn_id(stored, 2), "", user="ben")
    guessing.record_guess(db, stored, turn_id(stored, 2), ALARM[1], user="ben")
    assert [guessing.next_hidden(db, stored, name) for name in ("ben", "cy")] == [2, 1]
    assert [guess.matched for guess in guessing.guesses(db, stored)] == [False]
    assert guessing.guesses(db, edit_call(db, stored, turn_id(stored, 2), 0, call("GetToday()"), user="ana")) == []


def test_going_back_to_the_original_ends_a_correction_even_if_its_results_do_not_replay(db, imported):
    stale = imported.dialogue.turns[2].calls[0].replace(result=Result(output="done"))
    original = with_call(imported.dialogue, turn_id(imported, 3), 0, stale).replace(id="stale")
    add_dialogues(db, "theirs", [original], user="ana")
    corrected = reworded(db, get_dialogue(db, "theirs", "stale"), "ben")
    restored = restore_revision(db, corrected, 1, user="ben")
    assert (restored.status, restored.dialogue) == (Status.IMPORTED, original)


def test_a_correction_that_no_queue_shows_is_not_counted_as_waiting(db, imported):
    reworded(db, imported, "ben")
    set_archived(db, "theirs", True, user="ana")
    assert (claim_next(db, "cy"), corrections_waiting(db)) == (None, 0)


def test_rejecting_a_correction_turns_it_down_and_leaves_no_author(db, imported):
    stored = workflow.reject(db, reworded(db, imported, "ben"), "Unnatural", user="cy")
    assert (stored.status, dialogues_in(db, "theirs"), corrections_waiting(db)) == (
        Status.IMPORTED,
        [imported.dialogue],
        0,
    )
    assert (approvals.authors(db, stored), approvals.last_review(db, stored.key).reason) == ([], "Unnatural")


def test_gold_that_is_sent_back_is_counted_and_its_author_cannot_quietly_restore_it(db):
    approved = workflow.approve(db, submitted(db), user="ben")
    returned = workflow.request_changes(db, approved, "Say when.", user="cy")
    returned = saving.undo(db, reworded(db, returned, "ana"), user="ana")
    assert (dialogues_in(db, "my-gold"), corrections_waiting(db)) == ([], 1)
    stored = workflow.discard(db, returned, user="ana")
    assert (stored.status, len(approvals.approvals_of(db, stored.key))) == (Status.APPROVED, 1)
    assert [(each.flag, "cy" in each.text) for each in open_comments(db, stored.key)] == [(True, True)]


def test_a_correction_that_the_first_release_began_goes_back_with_its_authors_and_approvals(db):
    corrected = reworded(db, workflow.approve(db, submitted(db), user="ben"), "cy")
    db.execute("UPDATE corrections SET credit = NULL")
    stored = workflow.revert(db, corrected, user="cy")
    assert approvals.authors(db, stored) == ["ana"]
    assert [each.person for each in approvals.approvals_of(db, stored.key)] == ["ben"]


def test_a_call_that_an_unfinished_edit_broke_is_never_approved_however_the_dialogue_travels(db, imported):
    stored = delete_turn(db, imported, "t3", user="ben")
    with pytest.raises(InputError, match="turn 3 fail"):
        workflow.approve(db, stored, user="cy")
    stored = workflow.request_changes(db, stored, "Finish it.", user="cy")
    with pytest.raises(InputError, match="turn 3 fail"):
        workflow.submit(db, stored, user="ben")
    saving.accept_change(db, stored, "t4", user="ben")
    assert workflow.approve(db, workflow.submit(db, stored, user="ben"), user="cy").status is Status.APPROVED


def test_old_errors_in_other_turns_do_not_block_a_correction_and_their_results_stay(db, imported, starter):
    old = dialogue("User: Sign me in, and check my alarm.", ALARM[1], ALARM[3], "AI: Fine.", world=starter, id="old")
    old = with_call(old, "t3", 0, old.turns[2].calls[0].replace(result=Result(output="set")))
    add_dialogues(db, "theirs", [old], user="ana")
    stored = edit_text(db, get_dialogue(db, "theirs", "old"), "t4", "Done.", user="ben")
    assert stored.dialogue.turns[:3] == old.turns[:3]
    assert {each.turn for each in findings.check(db, stored).inherited} == {1, 2}
    worse = edit_text(db, stored, "t4", "[GetToday()]", user="ben")
    with pytest.raises(InputError, match="Turn 4"):
        workflow.submit(db, worse, user="ben")
    stored = workflow.submit(db, saving.undo(db, worse, user="ben"), user="ben")
    assert workflow.approve(db, stored, user="cy").status is Status.APPROVED


def test_a_rejections_comments_stay_on_their_turns_and_history_names_the_turn(db):
    stored = submitted(db)
    add_comment(db, stored, turn_id(stored, 5), "Stiff.", user="ben")
    stored = workflow.reopen(db, workflow.reject(db, stored, "Unnatural", user="ben"), user="ana")
    assert [each.turn for each in open_comments(db, stored.key)] == [turn_id(stored, 5)]
    stored = add_text(db, stored, "user", "Hello", before=turn_id(stored, 1), user="ana")
    assert "Comment on turn 5 (now turn 6):" in history_html(db, stored)


def test_undo_and_redo_name_the_edit_that_they_take_back_or_repeat(db):
    stored = draft(db, "One", "Two", "Three")
    for move in (saving.undo, saving.undo, saving.redo, saving.redo, saving.undo):
        stored = move(db, stored, user="ana")
    said = [each.note.replace(" revision", "") for each in revisions_of(db, stored.key)[4:]]
    assert said == ["Undid 4", "Undid 3", "Redid 3", "Redid 4", "Undid 4"]
