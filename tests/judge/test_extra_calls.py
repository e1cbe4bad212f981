import json

import pytest

import apibank
from apibank.core.calls.call import format_call

from support.needs import shared

LOOK_UP = "[get_orders(email='nora.whitlock@example.com')]"
CANCEL = "[cancel_order(order_id='F-2041', reason='no_longer_needed')]"
ANOTHERS = "[cancel_order(order_id='F-2052', reason='no_longer_needed')]"


def error(db, dataset, case, text):
    benchmark = apibank.load_benchmark(dataset, db=db.path)
    return benchmark.judge(case, text).error


@pytest.mark.parametrize(
    ("case", "calls", "expected"),
    [
        ("cancel-tent#1", [CANCEL, ANOTHERS], "extra_call"),
        ("cancel-tent#1", [ANOTHERS, CANCEL], "extra_call"),
        ("cancel-tent#1", [CANCEL, CANCEL], "extra_call"),
        ("cancel-tent#1", [CANCEL, "[send_gift()]"], "extra_call"),
        ("cancel-tent#1", [ANOTHERS, LOOK_UP], "wrong_value"),
        ("cancel-tent#1", ["[get_product(product_id='P-50')]", CANCEL], None),
        ("cancel-tent#0", [LOOK_UP, CANCEL], None),
        ("cancel-tent#0", [LOOK_UP, CANCEL.replace("F-2041", "<order id>")], None),
        ("cancel-tent#0", [LOOK_UP, ANOTHERS], "extra_call"),
        ("cancel-tent#0", [CANCEL, LOOK_UP], "extra_call"),
        ("cancel-tent#0", [LOOK_UP, CANCEL, CANCEL], "extra_call"),
        (
            "cancel-without-reason#0",
            [
                "[get_orders(email='dev.anand@example.com')]",
                "[cancel_order(order_id='F-2066', reason='found_cheaper')]",
            ],
            "extra_call",
        ),
    ],
)
def test_an_extra_call_fails_unless_it_only_reads_or_is_the_next_step(db, case, calls, expected):
    assert error(db, "shop", case, "\n".join(calls)) == expected


def test_the_next_step_may_guess_a_token(db):
    sign_in, change = (
        case.gold for case in apibank.load_benchmark("starter", db=db.path).cases if "move-early-alarm#" in case.id
    )
    change.arguments["token"] = "abc123"
    assert error(db, "starter", "move-early-alarm#0", f"{format_call(sign_in)}\n{format_call(change)}") is None


def test_the_field_notes_answers_are_read_and_judged_as_they_say(db, cli):
    folder = shared("field")
    entries = json.loads((folder / "expected.json").read_bytes())
    for entry in entries:
        expected = entry["expect"]
        if entry["kind"] == "parse":
            calls = apibank.parse_calls(entry["text"])
            assert [{"name": call.name, "arguments": call.arguments} for call in calls] == expected, entry["fault"]
        elif entry["kind"] == "score" and "text" in entry:
            assert (error(db, "starter", expected["case"], entry["text"]) is None) == expected["correct"], entry
        elif "import_first" in entry:
            cli("import", folder / entry["import_first"], "--dataset", entry["fault"])
            assert cli("score", folder / entry["file"], "--dataset", entry["fault"], "--json").json["correct"] == 1
