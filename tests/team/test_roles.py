"""Every public function that takes `user` is in one of these lists, and those with a role are tried without it."""

import inspect
import pkgutil
from collections import defaultdict
from importlib import import_module

import pytest

import apibank
from apibank.annotate.editing import add_text
from apibank.annotate.workflow import start_dialogue
from apibank.audit import rating, sealing
from apibank.audit.audits import Design, create_audit
from apibank.audit.rubric import Judgement
from apibank.core.errors import InputError
from apibank.demo.servers import check_endpoint, name_endpoint, share_endpoint, shared_endpoint
from apibank.store import accounts
from apibank.store.accounts import invite
from apibank.store.people import WORKBENCH, ForbiddenError, Role

FOR_A_LEAD = """
    create_audit change_rubric freeze delete_audit adjudicate import_ratings unseal spot_check label_population convert
    add_dialogues download set_up_dataset set_archived save_world register_world set_embedding_model
    name_endpoint share_endpoint add_service save_service set_read_only set_comparison verify_live
    rename_run store_uploads store_run create_run prepare_run delete_run import_with_runs
    import_dialogues restore_dataset restore_world restore_runs set_briefing
    copy_dialogues reject_dialogues reopen_dialogues
    make_release carry_runs carry_run run_on find_run_on import_release find_baseline
    prepare_generation generate add_samples
    ask_opinions add_opinion
    create_batch update_batch save_guidelines set_hourly_rate set_review_rules
    clean_dataset set_reopened take_back_sheet bring_back_sheet
    start_job bring_back take_back add_from_page
    save_account set_role revoke invite withdraw_link allow_domain disallow_domain
"""
# A person's first draft makes its dataset.
FOR_AN_ANNOTATOR = """
    answer start_again claim_next line_up claim_lined_up open_item rate skip reopen_skipped undo
    add_tag remove_tag send_to_verify recall_from_verify
    create_dataset create_dialogue revise save_draft
    give_cause accept_answers send_to_verify take_back_settlement
    accept_calls withdraw_alternative withdraw_flags set_causes take_back_cause
    accept_answer set_blame set_cause set_comment restore_tag review_case
    note_activity add_alternative claim_brief add_comment flag_for_review resolve_comment prepare_target usual_dataset
    start_dialogue start_in_world copy_dialogue new_draft submit discard reopen waive record_guess save_pad
    add_text edit_text add_call edit_call drop_alternatives delete_turn move_turn set_level set_toolkit
    set_system_prompt mark_reply set_asks_for reply_instead join_calls split_calls set_parallel set_either_order
    make_twins draft_once draft_from send_call record_call set_starting_rows
    set_distractors run_again restore_revision redo accept_change
    approve request_changes reject keep revert
    retitle create_playlist rename_playlist delete_playlist restore_playlist
    add_story remove_story return_story move_story
"""
FOR_A_VIEWER = "check_endpoint"
# They only read.
OPEN_TO_ALL = """
    attempts next_exercise last_step workload own_ratings history version_of is_sealed may_change
    is_open_to writing_targets written_by counts_written_by next_hidden load_pad queue_size next_own
    hourly_rate decisions_open_to why_not_editable may_finish
    candidates_waiting free_to_verify
    role_of may require require_editable
    compare_audits audit_decisions empty_drafts own_waiting judging_job
"""
# Parts of the guarded functions above, which no page or command may call itself.
INNER_STEPS = """
    record_for_all reject_unreviewed reopen_unreviewed
    resolve_all take_step record save save_as_it_is save_executed add_author store_ending claim rater_writing
"""

NEEDS = {
    name: role
    for role, names in {Role.LEAD: FOR_A_LEAD, Role.ANNOTATOR: FOR_AN_ANNOTATOR, Role.VIEWER: FOR_A_VIEWER}.items()
    for name in names.split()
}
# The first runs the command line. The others need PyTorch, and are given no database.
NOT_IMPORTED = ("apibank.__main__", "apibank.train.encoding", "apibank.train.fitting", "apibank.train.models")


def modules(*, faces):
    for found in pkgutil.walk_packages(apibank.__path__, "apibank."):
        package = found.name.split(".")[1]
        if found.name not in NOT_IMPORTED and (package in ("ui", "cli")) is faces:
            yield import_module(found.name)


@pytest.fixture(scope="module")
def functions():
    found = defaultdict(set)
    for module in modules(faces=False):
        own = [each for each in vars(module).values() if getattr(each, "__module__", None) == module.__name__]
        methods = [method for each in filter(inspect.isclass, own) for _, method in inspect.getmembers(each)]
        for each in filter(inspect.isfunction, map(inspect.unwrap, filter(inspect.isroutine, own + methods))):
            if not each.__name__.startswith("_") and "user" in inspect.signature(each).parameters:
                found[each.__name__].add(each)
    return found


@pytest.fixture
def staffed(db):
    """An account named after each role, and a revoked lead."""
    for name, role in [*((role.value, role) for role in reversed(Role)), ("revoked", Role.LEAD)]:
        invite(db, name, role, user=WORKBENCH)
    accounts.revoke(db, "revoked", user=WORKBENCH)
    return db


def refusal(function, db, user):
    """Every other argument is unusable, defaults too: a function without a guard fails, and fetches nothing."""
    parameters = inspect.signature(function).parameters
    arguments = {name: object() for name, each in parameters.items() if not isinstance(each.default, Role)}
    with pytest.raises(ForbiddenError) as refused:
        function(**arguments | {"db": db, "user": user})
    return str(refused.value)


def test_every_public_function_that_takes_a_user_is_guarded_or_listed_as_open(functions):
    advice = "Begin a function that acts with `require(db, user, Role.X)`, and list it at the top of this file."
    assert set(functions) == {*NEEDS, *OPEN_TO_ALL.split(), *INNER_STEPS.split()}, advice


def test_each_function_refuses_all_below_its_role(functions, staffed):
    guarded = [(name, role, each) for name, role in NEEDS.items() for each in functions[name]]
    for name, needed, function in guarded:
        for user in ("stranger", "revoked"):
            assert "has no access" in refusal(function, staffed, user), name
        for role in (each for each in Role if not each.covers(needed)):
            assert f"is for {needed.one}" in refusal(function, staffed, role.value), name


def test_no_page_or_command_reaches_an_inner_step(functions):
    inner = {each for name in INNER_STEPS.split() for each in functions[name]}
    for module in modules(faces=True):
        assert not inner & set(filter(inspect.isfunction, vars(module).values())), module.__name__


def test_only_a_lead_sees_an_unfinished_audits_report(staffed):
    db, design = staffed, Design(dataset="starter", size=2, seed=1, raters=1)
    sample = create_audit(db, "a", design, user="lead")
    pilot = create_audit(db, "b", design.replace(pilot=1), user="lead")
    for rated, sealed in ((pilot, True), (sample, True), (sample, False)):
        rating.rate(db, rated, rating.claim_next(db, rated, "annotator"), Judgement(usable=True), user="annotator")
        sealing.unseal(db, rated, user="lead")
        assert [sealing.is_sealed(db, rated, role) for role in Role] == [sealed, sealed, False]


def test_a_lead_can_finish_a_draft_only_once_its_author_cannot_get_in(staffed):
    db = staffed
    draft = start_dialogue(db, "starter", user="annotator")
    with pytest.raises(InputError, match="still writing"):
        add_text(db, draft, "user", "Hello", user="lead")
    accounts.revoke(db, "annotator", user="lead")
    assert add_text(db, draft, "user", "Hello", user="lead").dialogue.turns[0].text == "Hello"


def test_a_key_goes_only_to_the_endpoint_that_it_was_set_for(staffed):
    db, own, other = staffed, "http://127.0.0.1:1/v1", "http://127.0.0.1:1/v2"
    endpoint = name_endpoint(db, own, "model", "sk-secret", None, user="lead")
    share_endpoint(db, endpoint, user="lead")
    for last in (endpoint, None):
        assert [name_endpoint(db, url, "model", "", last, user="lead").key for url in (own, other)] == ["sk-secret", ""]
    assert not any("sk-secret" in line for line in db.connection.iterdump())


def test_a_viewer_chats_only_with_the_model_that_a_lead_still_shares(staffed):
    db = staffed
    endpoint = name_endpoint(db, "http://127.0.0.1:1/v1", "model", "", None, user="lead")
    with pytest.raises(InputError, match="no longer shared"):
        check_endpoint(db, endpoint, user="viewer")
    share_endpoint(db, endpoint, user="lead")
    check_endpoint(db, endpoint, user="viewer")
    accounts.revoke(db, "lead", user=WORKBENCH)
    assert shared_endpoint(db) is None
