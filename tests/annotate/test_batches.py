from collections import Counter
from datetime import date, timedelta

import pytest

from apibank.annotate import workflow
from apibank.annotate.batches import (
    api_labels,
    brief_of,
    claim_brief,
    create_batch,
    hourly_rate,
    make_plan,
    projected_finish,
    set_hourly_rate,
    unmet,
    update_batch,
)
from apibank.annotate.editing import set_level, set_toolkit
from apibank.annotate.guidelines import current_guidelines, save_guidelines
from apibank.annotate.marking import mark_reply
from apibank.core.errors import ConflictError, InputError
from apibank.core.records import GOLD_STATUSES, Status
from apibank.store import work_reports
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues
from apibank.store.queue import note_activity
from apibank.store.work_reports import Scope, coverage_of

from support.building import dialogue
from support.drafting import ALARM, add, draft, submitted, turn_id


def new_batch(db, **plan):
    create_dataset(db, "ours", world="starter", user="lead")
    return create_batch(db, "March", "ours", make_plan(**plan), user="lead")


def briefs(db, count):
    return [brief_of(db, claim_brief(db, "March", user=f"writer {each}").key) for each in range(count)]


def approved_in_batch(db):
    stored = claim_brief(db, "March", user="ana")
    stored = set_toolkit(db, set_level(db, stored, 1, user="ana"), "everyday", user="ana")
    return workflow.approve(db, workflow.submit(db, add(db, stored, *ALARM), user="ana"), user="ben")


def test_briefs_meet_every_quota_and_stop_at_the_target(db):
    new_batch(db, target=8, levels={2: 3, 3: 4}, apis={"everyday/Wiki": 3, "planning/QueryMeeting": 2})
    handed = briefs(db, 8)
    assert Counter(brief.level for brief in handed) == {1: 1, 2: 3, 3: 4}
    assert sorted(Counter((brief.toolkit, brief.api) for brief in handed).values()) == [1, 1, 1, 2, 3]
    with pytest.raises(InputError, match="is taken"):
        claim_brief(db, "March", user="ana")


def test_without_quotas_briefs_ask_for_what_the_dataset_lacks(db, starter):
    new_batch(db, target=100)
    workflow.approve(
        db,
        workflow.submit(db, add(db, workflow.start_dialogue(db, "ours", user="ana"), *ALARM), user="ana"),
        user="ben",
    )
    asked = {f"{brief.toolkit}/{brief.api}" for brief in briefs(db, 70)}
    assert set(api_labels(starter)) - asked == {
        "everyday/GetUserToken",
        "everyday/AddAlarm",
        "everyday/QueryAlarm",
    }


def test_a_discarded_brief_is_handed_out_again_and_an_unbegun_one_is_not_doubled(db):
    new_batch(db, target=1)
    first = claim_brief(db, "March", user="ana")
    assert claim_brief(db, "March", user="ana") == first
    workflow.discard(db, first, user="ana")
    assert briefs(db, 1)[0].api == brief_of(db, first.key).api


def test_only_its_writers_claim_from_a_batch_and_only_while_it_is_open(db):
    batch = new_batch(db, target=5, writers=["Ana"])
    with pytest.raises(InputError, match="not one of its writers"):
        claim_brief(db, "March", user="ben")
    assert claim_brief(db, "March", user="ana").dataset == "ours"
    update_batch(db, "March", batch.plan, closed=True, user="lead")
    with pytest.raises(InputError, match="closed"):
        claim_brief(db, "March", user="ana")


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"target": 0}, "target"),
        ({"target": 3, "levels": {1: 2, 2: 2}}, "add up to 4"),
        ({"target": 3, "apis": {"everyday/Wikki": 1}}, "Did you mean everyday/Wiki"),
    ],
)
def test_a_plan_that_cannot_be_met_is_refused(db, plan, cause):
    with pytest.raises(InputError, match=cause):
        new_batch(db, **plan)


def test_the_finish_is_projected_from_the_recent_pace(db, clock):
    batch = new_batch(db, target=10)
    assert projected_finish(db, batch) is None
    for _ in range(2):
        approved_in_batch(db)
        clock.advance(timedelta(days=2))
    assert projected_finish(db, batch) == date(2026, 1, 9) + timedelta(days=16)
    clock.advance(timedelta(days=30))
    assert projected_finish(db, batch) is None


def test_coverage_counts_a_dialogue_once_for_each_api(db):
    workflow.approve(db, submitted(db, *ALARM[:4], ALARM[3], ALARM[4]), user="ben")
    draft(db, *ALARM)
    coverage = coverage_of(db, Scope("my-gold"), GOLD_STATUSES)
    assert coverage.cells == {(f"everyday/{api}", 1): 1 for api in ("GetUserToken", "AddAlarm", "QueryAlarm")}
    assert coverage.levels == {1: 1}


def test_coverage_counts_the_dialogues_that_test_each_kind_of_reply(db):
    stored = draft(db, "Wake me.", "When?", 'Soon, "expect":"decline".', "When exactly?")
    for number in (2, 4):
        stored = mark_reply(db, stored, turn_id(stored, number), "ask", user="ana")
    assert work_reports.marked_replies(db, Scope("my-gold"), [Status.DRAFT]) == {"ask": 1}
    assert work_reports.marked_replies(db, Scope("my-gold"), GOLD_STATUSES) == {}
    mark_reply(db, stored, turn_id(stored, 4), "decline", user="ana")
    assert work_reports.marked_replies(db, Scope("my-gold"), [Status.DRAFT]) == {"ask": 1, "decline": 1}


def test_cost_counts_rejected_work_but_no_breaks(db, clock):
    kept, lost = submitted(db), submitted(db)
    for stored, user, work, gaps in [
        (kept, "ana", "writing", (0, 4, 4, 60, 2)),
        (lost, "ana", "writing", (1, 5)),
        (kept, "ben", "verifying", (0, 5)),
    ]:
        for minutes in gaps:
            clock.advance(timedelta(minutes=minutes))
            note_activity(db, stored.key, work, user=user)
    workflow.approve(db, kept, user="ben")
    workflow.reject(db, lost, "Duplicate", user="ben")
    workflow.discard(db, draft(db, "Hi"), user="ana")
    set_hourly_rate(db, 30, user="lead")
    report = work_reports.work_report(db, Scope("my-gold"))
    assert report.cost_per_dialogue(hourly_rate(db, "lead")) == pytest.approx(20 / 60 * 30)
    assert (report.rejections, report.counts[Status.APPROVED]) == ({"Duplicate": 1}, 1)
    assert work_reports.daily_work(db, Scope("my-gold")) == {
        "submitted": {date(2026, 1, 5): 2},
        "approved": {date(2026, 1, 5): 1},
    }
    nothing = dict.fromkeys(
        ("submitted", "approved", "returned", "decisions", "writing_seconds", "verifying_seconds"), 0
    )
    assert work_reports.contributions(db, Scope("my-gold")).to_dict("index") == {
        "ana": nothing | {"submitted": 2, "approved": 1, "writing_seconds": 900},
        "ben": nothing | {"decisions": 2, "verifying_seconds": 300},
    }


def test_a_dataset_that_nobody_has_worked_on_has_empty_tables(db):
    assert not any(work_reports.daily_work(db, Scope("starter")).values())
    assert work_reports.contributions(db, Scope("starter")).empty


def test_two_leads_do_not_overwrite_each_others_guidelines(db):
    seen = current_guidelines(db)
    save_guidelines(db, seen.version, "Be brief.", user="ana")
    with pytest.raises(ConflictError, match="ana"):
        save_guidelines(db, seen.version, "Be long.", user="ben")
    assert current_guidelines(db).text == "Be brief."


def test_reopening_cannot_overfill_a_batch(db):
    batch = new_batch(db, target=1)
    discarded = workflow.discard(db, claim_brief(db, "March", user="ana"), user="ana")
    claim_brief(db, "March", user="ben")
    with pytest.raises(InputError, match="gone to another"):
        workflow.reopen(db, discarded, user="ana")
    update_batch(db, "March", batch.plan.replace(target=2), closed=False, user="lead")
    assert workflow.reopen(db, discarded, user="ana").status is Status.DRAFT


def test_time_counts_from_when_a_page_was_opened(db, clock):
    stored = submitted(db)
    note_activity(db, stored.key, "writing", user="ana")
    clock.advance(timedelta(minutes=4))
    opened_at = db.now()
    for _ in range(2):
        clock.advance(timedelta(seconds=10))
        note_activity(db, stored.key, "verifying", opened_at=opened_at, user="ana")
    assert work_reports.work_report(db, Scope("my-gold")).active_seconds == 20


def test_a_dataset_without_levels_gets_briefs_without_one_that_go_round_its_apis(db, starter):
    new_batch(db, target=9, apis={"everyday/Wiki": 2})
    add_dialogues(db, "ours", [dialogue("User: Hi", "GetToday()", world=starter).replace(level=None)], user="lead")
    handed = briefs(db, 9)
    assert {brief.level for brief in handed} == {None}
    assert sorted(Counter(brief.api for brief in handed).values()) == [1] * 7 + [2]
    assert unmet(handed[0], dialogue("User: Hi", "Wiki(keyword='Oslo')", world=starter)) == []
    assert coverage_of(db, Scope("ours"), GOLD_STATUSES).calling("everyday/GetToday") == 1
