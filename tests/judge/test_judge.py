import pytest

from apibank.core.calls.call import Call
from apibank.core.records import Result, Turn
from apibank.core.tools import Tool
from apibank.judge.cases import cases_of
from apibank.judge.judging import judge
from apibank.judge.verdicts import ErrorType

from support.building import dialogue

AMARA, MATEO = "'dgiju5s3kpz5fjegwf'", "'txujxmjrcbc37r2zp3'"
TWO, THREE = "'2030-01-02 14:00:00'", "'2030-01-02 15:00:00'"
ALARM = f"AddAlarm(token={AMARA}, time={TWO})"
REMINDER = f"AddReminder(token={AMARA}, time={TWO}, content={{!r}})"
MEETING = f"AddMeeting(token={AMARA}, start_time={TWO}, end_time={THREE}, "
MEETING += "meeting_topic='Sync', location='Roof', attendees={})"
VISIT = "AppointmentRegistration(patient_name='Kim Oh', date='2030-01-02', doctor_name={!r})"
READINGS = f"RecordHealthData(user_id='A1', time={TWO}, health_data={{}})"
DELETE = f"DeleteAgenda(token={AMARA}, content='Choir rehearsal', time={TWO}, location={{!r}})"


@pytest.fixture
def verdict(starter):
    """Judges an answer to the last of these gold lines."""

    def of(answer, *lines, **fields):
        return judge(list(cases_of(dialogue(*lines, world=starter, **fields), starter))[-1], answer)

    return of


@pytest.mark.parametrize(
    ("gold", "answer", "rule"),
    [
        (VISIT.format("Dr. Abara"), VISIT.format("Abara"), "doctor_name: a title"),
        (DELETE.format("Alder Wharf Hall"), DELETE.format("the Alder Wharf Hall"), "location: articles"),
        ("PlayMusic(music_name='The Wall')", "PlayMusic(music_name='Wall')", "music_name: articles"),
        ("QueryScene(name='film night')", "QueryScene(name='Film Night')", "name: letter case"),
        (
            "Calculator(formula='(1+2)*3')",
            "Calculator(formula='(1 + 2) * 3')",
            "formula: spaces or brackets in a formula",
        ),
        (REMINDER.format("Pay water bills"), REMINDER.format("pay my water bill"), "content: the same content words"),
        (MEETING.format(["Ana", "Ben"]), MEETING.format("'['ben', 'Ana']'"), "attendees: the same items, in any order"),
        (
            READINGS.format([{"name": "heart_rate", "value": "60"}, {"name": "weight", "value": "70"}]),
            READINGS.format([{"name": "weight", "value": 70}, {"name": "Heart rate", "value": 60}]),
            "health_data: the same items",
        ),
        ("Translate(src='Bonjour')", "Translate('Bonjour', 'auto', 'English')", "the gold call"),
        (ALARM, f"<think>Wiki(keyword='x')</think>[{ALARM}] [Wiki(keyword='next')]", "Wiki, which only reads"),
    ],
)
def test_a_harmless_difference_passes_and_the_rule_is_named(verdict, gold, answer, rule):
    passed = verdict(answer, gold)
    assert (passed.correct, passed.error, rule in passed.reason) == (True, None, True), passed.reason


@pytest.mark.parametrize(
    ("gold", "answer", "error", "reason"),
    [
        (ALARM, ALARM.replace(TWO, THREE), ErrorType.WRONG_VALUE, "time: expected 14:00, got 15:00"),
        (ALARM, ALARM.replace(":00:00", ":01:00"), ErrorType.WRONG_VALUE, "time: expected 14:00, got 14:01"),
        (ALARM, ALARM.replace(AMARA, MATEO), ErrorType.WRONG_VALUE, "token: expected"),
        (ALARM, ALARM.replace(AMARA, AMARA.upper()), ErrorType.API_ERROR, "No account has this token"),
        (ALARM, f"AddAlarm(token={AMARA})", ErrorType.MISSING_ARGUMENT, "needs time"),
        (ALARM, ALARM.replace(")", ", loud=None)"), ErrorType.INVALID_ARGUMENT, "no parameter 'loud'"),
        (ALARM, ALARM.replace(TWO, "'2 pm'"), ErrorType.INVALID_ARGUMENT, "time must be real"),
        (ALARM, "GetToday()", ErrorType.WRONG_API, "Expected AddAlarm, got GetToday."),
        (ALARM, "SetAlarm(at=2)", ErrorType.UNKNOWN_API, "There is no API SetAlarm"),
        (ALARM, "When should it ring?", ErrorType.NO_CALL, "no call"),
        (ALARM, f"<think>{ALARM}</think>Done!", ErrorType.NO_CALL, "no call"),
        (ALARM, ALARM[:-9], ErrorType.MALFORMED_CALL, "cut off"),
        (REMINDER.format("Pay water bills"), REMINDER.format("Pay bills"), ErrorType.WRONG_VALUE, "content: expected"),
        (MEETING.format(["Ana", "Ben"]), MEETING.format(["Ana", "Ana"]), ErrorType.WRONG_VALUE, "attendees: expected"),
        (DELETE.format("Alder Wharf Hall"), DELETE.format("Home"), ErrorType.WRONG_VALUE, "location: expected"),
        ("Calculator(formula='2*3')", "Calculator(formula='6')", ErrorType.WRONG_VALUE, "formula: expected"),
    ],
)
def test_a_failure_gets_one_type_and_a_sentence(verdict, gold, answer, error, reason):
    failed = verdict(answer, gold)
    assert (failed.correct, failed.error, reason in failed.reason) == (False, error, True), failed.reason


def test_close_arguments_that_do_something_else_fail(verdict):
    gold = "ClothingRecommendation(temperature=5, humidity=50, weather_conditions='Rain')"
    failed = verdict(gold.replace("Rain", "Ｒain"), gold, toolkit="planning")
    assert (failed.error, "another result" in failed.reason) == (ErrorType.WRONG_VALUE, True)


def test_earlier_gold_is_replayed_and_judging_leaves_no_trace(starter):
    lines = (ALARM, ALARM.replace("Add", "Delete"))
    case = list(cases_of(dialogue(*lines, world=starter), starter))[1]
    verdicts = [judge(case, f"DeleteAlarm({AMARA}, '2030-1-2 14:00:00')") for _ in range(2)]
    assert [(each.correct, each.result.output) for each in verdicts] == [(True, "success")] * 2


def test_gold_that_is_meant_to_fail_is_a_case_like_any_other(starter):
    [case] = cases_of(dialogue("GetUserToken(username='mquispe', password='typo')", world=starter), starter)
    assert not case.set_aside
    assert judge(case, "GetUserToken('mquispe', 'typo')").correct
    assert not judge(case, "GetUserToken('mquispe', 'other typo')").correct


def test_a_search_is_right_for_any_api_that_is_needed_before_the_user_speaks_and_not_yet_shown(starter):
    def passing(*lines):
        case = next(cases_of(dialogue(*lines, world=starter, level=3), starter))
        return [api for api in ("Calculator", "GetToday", "Wiki") if judge(case, f"ToolSearcher({api!r})").correct]

    adding = ("ToolSearcher(keywords='Calculator')", "Calculator(formula='1+1')")
    assert passing(*adding) == ["Calculator"]
    assert passing(*adding, "ToolSearcher(keywords='GetToday')", "GetToday()") == ["Calculator", "GetToday"]
    assert passing("GetToday()") == ["GetToday"]


def test_a_search_is_right_by_its_keywords_or_by_finding_what_is_used_next(starter):
    lines = ("ToolSearcher(keywords='hotel')", "GetUserToken(username='mquispe', password='llama-verde7')", ALARM)
    search = next(cases_of(dialogue(*lines, world=starter, level=2), starter))
    errors = [
        judge(search, f"ToolSearcher({words!r})").error for words in ("Hotel", "AddAlarm", "BookHotel", "GetUserToken")
    ]
    assert errors == [None, None, ErrorType.FAILED_RETRIEVAL, ErrorType.FAILED_RETRIEVAL]


def test_a_reviewed_alternative_passes(starter):
    gold = dialogue("Calculator(formula='2*3')", world=starter)
    call = gold.turns[0].calls[0].replace(alternatives=(Call("Calculator", {"formula": "3*2"}),))
    [case] = cases_of(gold.replace(turns=(gold.turns[0].replace(calls=(call,)),)), starter)
    assert "alternative" in judge(case, "Calculator('3 * 2')").reason
    assert not judge(case, "Calculator('1*6')").correct


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("Taxi('the Airport', '2', bookingId='Ab1')", True),
        ("Taxi(to='Airport', seats=2, bookingId='Ab1', large=False)", True),
        ("Taxi(to='Airport', seats=2, bookingId='ab1')", False),
        ("Taxi(to='Airport', seats=3, bookingId='Ab1')", False),
        ("Taxi(to='Airport', bookingId='Ab1')", False),
    ],
)
def test_without_a_world_the_arguments_decide(answer, correct):
    properties = {"to": {}, "seats": {}, "bookingId": {}, "large": {"default": False}}
    schemas = (Tool(name="Taxi", parameters={"properties": properties}),)
    [case] = cases_of(dialogue("Taxi(to='Airport', seats=2, bookingId='Ab1')", toolkit=None, schemas=schemas), None)
    assert judge(case, answer).correct is correct


@pytest.mark.parametrize("sequence", [False, True])
@pytest.mark.parametrize("has_world", [False, True])
@pytest.mark.parametrize(
    ("parallel", "order", "error"),
    [
        (False, "12", None),
        (False, "21", "wrong_order"),
        (True, "21", None),
        (True, "11", "wrong_value"),
        (True, "1", "no_call"),
        (True, "123", "extra_call"),
    ],
)
def test_several_calls_get_one_verdict_wherever_they_stand(starter, sequence, has_world, parallel, order, error):
    gold = dialogue("[Calculator(formula='1'), Calculator(formula='2')]", world=starter)
    gold = gold.replace(turns=(gold.turns[0].replace(parallel=parallel, sequence=sequence),))
    [case] = cases_of(gold, starter) if has_world else cases_of(gold.replace(toolkit=None), None)
    only_reads = error == "extra_call" and has_world and not sequence
    verdict = judge(case, " ".join(f"[Calculator(formula='{digit}')]" for digit in order))
    assert verdict.error == (None if only_reads else error)


def test_each_of_several_calls_is_judged_after_the_gold_calls_before_it(verdict):
    added, deleted = ALARM, ALARM.replace("Add", "Delete")
    assert verdict(f"[{added}] [{deleted}]", f"[{added}, {deleted}]").correct
    assert verdict(f"[{deleted}] [{added}]", f"[{added}, {deleted}]").error == "wrong_order"


@pytest.mark.parametrize(("declared", "correct"), [("string", False), ("number", True)])
def test_without_a_world_digits_are_a_number_unless_the_schema_says_text(declared, correct):
    schemas = (Tool(name="Install", parameters={"properties": {"version": {"type": declared}}}),)
    [case] = cases_of(dialogue("Install(version='1.10')", toolkit=None, schemas=schemas), None)
    assert judge(case, "Install(version='1.1')").correct is correct


def test_where_no_call_is_right_any_call_is_wrong(starter):
    [case] = cases_of(dialogue().replace(turns=(Turn(id="t1", role="api"),)), starter)
    assert (case.gold, judge(case, "I cannot help.").correct, judge(case, "GetToday()").correct) == (None, True, False)


def test_gold_that_cannot_run_is_set_aside(starter):
    gold = dialogue("Wiki(topic='cats')")
    turn = gold.turns[0].replace(calls=(gold.turns[0].calls[0].replace(result=Result(output="ok")),))
    [case] = cases_of(gold.replace(turns=(turn,)), starter)
    assert (case.set_aside, "no parameter 'topic'" in case.set_aside_reason) == (True, True)


def test_the_error_types_cover_the_papers_seven_and_wrong_value():
    assert len({error.in_the_paper for error in ErrorType} - {None}) == 7
    assert ErrorType.WRONG_VALUE.in_the_paper is ErrorType.WRONG_ORDER.in_the_paper is None
