"""Writes show in later reads, and the faults of the authors' APIs are mended."""

import pytest

from apibank.env.sandbox import Sandbox

from support.building import run

AMARA, MATEO = "'dgiju5s3kpz5fjegwf'", "'txujxmjrcbc37r2zp3'"
NINE, TEN = "'2030-01-02 09:00:00'", "'2030-01-02 10:00:00'"


@pytest.fixture
def box(starter):
    return Sandbox(starter, "everyday")


@pytest.fixture
def planning(starter):
    return Sandbox(starter, "planning")


def test_an_alarm_is_added_moved_and_deleted_for_its_owner_only(box):
    run(box, f"AddAlarm({AMARA}, {NINE})")
    assert run(box, f"QueryAlarm({MATEO}, {NINE})").error
    run(box, f"ModifyAlarm({AMARA}, {NINE}, {TEN})")
    assert run(box, f"QueryAlarm({AMARA}, {TEN})").output == {"username": "amara.okafor", "time": TEN.strip("'")}
    run(box, f"DeleteAlarm({AMARA}, {TEN})")
    assert run(box, f"QueryAlarm({AMARA}, {TEN})").error


def test_a_reminder_is_found_by_its_content_before_its_time(box):
    run(box, f"AddReminder({AMARA}, 'Water plants', {NINE})")
    run(box, f"AddReminder({AMARA}, 'Feed cat', {TEN})")
    run(box, f"DeleteReminder({AMARA}, 'feed the cat', {NINE})")
    assert run(box, f"QueryReminder({AMARA}, 'anything', {NINE})").output["content"] == "Water plants"
    assert run(box, f"QueryReminder({AMARA}, 'Feed cat', {TEN})").error


def test_an_agenda_item_keeps_what_is_left_blank(box):
    run(box, f"ModifyAgenda({AMARA}, 'Choir rehearsal', {NINE}, '')")
    item = run(box, f"QueryAgenda({AMARA}, '', {NINE}, '')").output
    assert (item["content"], item["location"]) == ("Choir rehearsal", "Alder Wharf Hall")
    assert run(box, f"DeleteAgenda({AMARA}, '', '', '')").error


def test_modifying_a_meeting_changes_its_place_and_attendees_too(box):
    run(box, f"ModifyMeeting({AMARA}, 'Quarterly roadmap', {NINE}, {TEN}, 'Roof', \"['Kim']\")")
    meeting = run(box, f"QueryMeeting({AMARA}, 'Quarterly roadmap', '', '', '', [])").output
    assert (meeting["location"], meeting["attendees"]) == ("Roof", ["Kim"])
    assert "before it starts" in run(box, f"AddMeeting({AMARA}, 'x', {TEN}, {NINE}, 'Roof', [])").error


def test_a_forgotten_password_is_reset_once_with_its_code(box):
    second = "ForgotPassword(status='Verification Code', verification_code={}, new_password='fresh')"
    code = run(box, "ForgotPassword('Forgot Password', 'mquispe', 'Mateo.Quispe@example.net')").output
    assert run(box, second.format(code + 1)).error
    assert run(box, second.format(code)).output == "success"
    assert run(box, second.format(code)).error
    assert run(box, "GetUserToken('mquispe', 'llama-verde7')").error
    assert run(box, "GetUserToken('mquispe', 'fresh')").output == {"token": MATEO.strip("'")}


def test_an_appointment_is_booked_changed_and_cancelled(box):
    number = run(box, "AppointmentRegistration('Kim Oh', '2030-01-02', 'Dr. Abara')").output
    assert "already sees" in run(box, "AppointmentRegistration('kim oh', '2030-1-2', 'Dr. Other')").error
    assert run(box, f"ModifyRegistration({number}, '2030-01-03', 'Dr. Abara')").output == "success"
    assert list(run(box, "QueryRegistration('Kim Oh', '2030-01-03')").output) == [number]
    run(box, f"CancelRegistration({number})")
    assert run(box, "QueryRegistration('Kim Oh', '2030-01-03')").error


def test_readings_at_one_time_make_one_record(box):
    for name, value in (("pulse", 60), ("weight", 70.5)):
        run(box, f"RecordHealthData('zz9', {NINE}, [{{'name': '{name}', 'value': {value}}}])")
    expected = [{"time": NINE.strip("'"), "pulse": "60", "weight": "70.5"}]
    assert run(box, f"QueryHealthData('ZZ9', {NINE}, {TEN})").output == expected


def test_a_scene_and_a_timer_come_and_go(box):
    run(box, "AddScene('Study', [{'name': 'Lamp', 'description': 'Desk'}, {'name': 'fan', 'description': ''}])")
    assert [device["name"] for device in run(box, "QueryScene('study')").output] == ["fan", "lamp"]
    run(box, "DeleteScene('STUDY')")
    assert run(box, "QueryScene('study')").error
    run(box, f"TimedSwitch('Fan', {NINE}, false)")
    assert [run(box, f"CancelTimedSwitch('fan', {NINE})").output for _ in range(2)] == ["success", None]


@pytest.mark.parametrize(
    ("arrive", "leave", "free"), [("03-30", "04-09", False), ("04-02", "04-03", False), ("04-05", "04-06", True)]
)
def test_a_hotel_is_full_for_any_stay_that_overlaps(box, arrive, leave, free):
    assert (run(box, f"BookHotel('Kawasemi Inn', '2026-{arrive}', '2026-{leave}', 1, 2, 0)").error is None) is free


def test_a_bank_account_opens_once_even_under_a_name_that_has_a_balance(box):
    assert [run(box, "OpenBankAccount('mquispe', 'pw', 'Mateo')").output for _ in range(2)] == ["success", None]


def test_translation_goes_both_ways_and_takes_names_or_codes(box):
    assert run(box, "Translate('good morning', tgt_lang='French')").output == "Bonjour"
    assert run(box, "Translate('Bonjour')").output == "Good morning"
    assert "language" in run(box, "Translate('Bonjour', tgt_lang='Elvish')").error


def test_the_clock_is_the_worlds(box):
    assert run(box, "GetToday()").output == "2026-03-10"


def test_a_team_meeting_appears_in_each_attendees_calendar(planning):
    run(planning, f"AddMeeting('Kick-off', {NINE}, {TEN}, 'Roof', ['Amara Okafor', 'Kim'])")
    assert run(planning, "QueryMeeting('Kim')").output["meetings"][0]["meeting_name"] == "Kick-off"


def test_a_new_address_shows_in_the_profile(planning):
    run(planning, "PersonalInfoUpdate('mquispe', 'llama-verde7', '1 New Street')")
    assert run(planning, "AccountInfo('mquispe', 'llama-verde7')").output["address"] == "1 New Street"


def test_restaurants_and_weather_depend_on_where_you_are(planning):
    def names(distance):
        return [
            each["name"]
            for each in run(planning, f"NearbyRestaurants(51.5184, -0.1242, {distance})").output["restaurants"]
        ]

    assert names(10) == ["Copper Ladle"] == names(2000)[:1] != names(2000)
    assert "No weather station" in run(planning, "GetWeatherForCoordinates(0, 0)").error


@pytest.mark.parametrize(("salary", "left"), [(999, 999), (1000, 900), (3000, 2400), (5000, 3500)])
def test_tax_is_one_rate_on_the_whole_salary(planning, salary, left):
    assert run(planning, f"TaxCalculator({salary})").output == {"salary_after_tax": left}
