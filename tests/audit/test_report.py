import re

import pytest

from apibank.audit import report_text
from apibank.audit.audits import paper_claim
from apibank.audit.claims import Claim
from apibank.audit.report import build_report
from apibank.audit.report_html import report_document
from apibank.audit.rubric import Judgement
from apibank.audit.votes import is_sealed, unseal, votes_of
from apibank.core.statistics import wilson_interval
from apibank.store.queue import LEASE

from support.auditing import USABLE, add_dataset, generated, import_rows, new_audit, rate_next, unusable


def test_a_report_is_incomplete_and_sealed_until_every_item_is_decided(db, clock):
    single = new_audit(db, 3, raters=1)
    assert (build_report(db, single).rate, is_sealed(db, single, "ana")) == (None, False)
    rate_next(db, single, "ana", unusable(), unusable())
    assert is_sealed(db, single, "ana")
    unseal(db, single, user="ana")
    assert (is_sealed(db, single, "ana"), is_sealed(db, single, "ben")) == (False, True)
    assert (build_report(db, single).rate, build_report(db, single).verdict) == (0, "incomplete")

    clock.advance(LEASE)
    rate_next(db, single, "ana", unusable())
    report = build_report(db, single)
    assert (report.verdict, report.population_interval, is_sealed(db, single, "ben")) == (
        "refuted",
        (0, 0),
        False,
    )
    said = "ana saw the running rate with 2 of 3 items decided. Verdicts that they gave afterwards: 1."
    assert said in report_text.conduct(single, report)


def test_the_rate_is_given_under_each_looser_and_stricter_definition(db):
    single = new_audit(db, 6, raters=1)
    judgements = [
        USABLE,
        Judgement(usable=True, reasons=("wrong_level",)),
        unusable("malformed_call"),
        unusable("malformed_call", "placeholder_result"),
        unusable("invented_argument"),
        unusable("malformed_call", "other"),
    ]
    rate_next(db, single, "ana", *judgements)
    report = build_report(db, single)
    ladder = [(each.relation, round(each.rate * 6)) for each in report.definitions]
    assert ladder == [("looser", 4), ("looser", 4), ("looser", 4), ("looser", 3), ("fixed", 2), ("stricter", 1)]
    reasons = {each.reason: (each.items, each.rate_if_switched) for each in report.reasons}
    assert (reasons["malformed_call"], reasons["invented_argument"]) == ((3, 0.5), (1, 0.5))


def test_raters_who_would_split_under_another_definition_are_counted(db):
    double = new_audit(db, 1)
    import_rows(db, double, "d0,ana,yes,wrong level", "d0,ben,yes")
    strictest = build_report(db, double).definitions[-1]
    assert (strictest.rate, strictest.split) == (1, 1)


def test_unevenly_sampled_levels_are_weighted_by_their_population(db):
    add_dataset(db, (generated(n, level=1 if n < 90 else 3) for n in range(100)))
    uneven = new_audit(db, 20, raters=1, strata="level", allocation="equal")
    import_rows(db, uneven, *(f"{each.item.id},ana,{each.item.level == 1}" for each in votes_of(db, uneven)))
    report = build_report(db, uneven)
    assert (report.weighted, report.available, report.rate) == (True, 10, pytest.approx(0.9))
    assert {level: share.rate for level, share in report.by_level.items()} == {"1": 1, "3": 0}
    assert report.population_interval[1] == 0.9
    assert "weighted by level; unweighted, 10 of 20" in report_document(uneven, report)


def test_among_a_testers_rejects_the_rate_is_of_unusable_dialogues(db):
    add_dataset(db, (generated(n, meta={"tester": {"accepted": False}}) for n in range(4)), "made-rejects")
    rejects = new_audit(db, 4, dataset="made-rejects", raters=1, claim=paper_claim(db, "made-rejects"))
    rate_next(db, rejects, "ana", USABLE, *[unusable()] * 3)
    report = build_report(db, rejects)
    assert (report.claim, report.available, report.rate, report.interval) == (0.78, 1, 0.75, wilson_interval(3, 4))
    assert (report.versus_paper, report.machines.tester.deserved.rate) == (None, 0.75)
    assert "78% of dialogues like those in made-rejects are unusable" in report_text.plain_text(rejects, report)
    assert paper_claim(db, "starter") == Claim()


def test_the_tester_and_the_checks_are_set_against_people(db):
    add_dataset(db, (generated(n, meta={"tester": {"accepted": n > 1}}) for n in range(5)))
    single = new_audit(db, 5, raters=1)
    import_rows(db, single, "d0,ana,no", "d1,ana,yes", "d2,ana,no", "d3,ana,yes", "d4,ana,yes")
    machines = build_report(db, single).machines
    assert (machines.tester.caught.rate, machines.tester.false_alarms.rate) == (1 / 2, 1 / 3)
    assert machines.checks.caught.of == 2


def test_the_file_stands_alone_and_keeps_text_as_text(db):
    hostile = '<img src="http://example.invalid/a.png">'
    add_dataset(db, [generated(0, id=hostile)])
    single = new_audit(db, 1, raters=1)
    new_audit(db, 1, name="rival")
    rate_next(db, single, hostile, unusable(note=hostile))
    html = report_document(single, build_report(db, single))
    assert not re.search(r"<(img|script|link)|url\(|@import", html)
    assert all(part in html for part in ("<svg", "&lt;img", single.population.hash, "with this: rival", "Claim 94%"))
