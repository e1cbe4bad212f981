import hashlib
import random
import struct
from itertools import pairwise

import pytest

from apibank.core.records import Status
from apibank.core.text.likeness import Comparable, UserWords
from apibank.core.text.twins import find_twins, minhash
from apibank.core.tools import Tool
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, create_dialogue
from apibank.store.indexes import earlier_twin
from apibank.store.overlap import find_overlap, overlap_stamp

from support.building import dialogue

TABLE = "Please reserve a table for Marta Lind at the Blue Heron on March 3rd, and ask for a window seat."
ALLERGY = "One of us cannot eat nuts, so tell the kitchen."
CHINESE = "请帮我预订明天下午三点从北京到上海的高铁票，乘客是王小明，要靠窗的座位。"
LOGIN = "My username is kit and my password is swordfish, as it always was."
RESERVE = "[ReserveTable(name='Marta')]"


def asking(*said, call=RESERVE, id="one", **fields):
    return dialogue(*(f"User: {text}" for text in said), call, id=id, toolkit=None, **fields)


def twins(ours, theirs):
    return find_twins(list(map(UserWords.of, ours)), list(map(UserWords.of, theirs)))


def kinds(ours, theirs):
    return [[pair.kind for pair in side] for side in twins(ours, theirs)]


def store(db, name, dialogues):
    create_dataset(db, name, world=None, user="Ana")
    add_dialogues(db, name, dialogues, user="Ana")


def babble(dice, words=12):
    return " ".join(f"w{dice.randrange(5000)}" for _ in range(words))


@pytest.mark.parametrize(
    ("original", "copy", "kind"),
    [
        (asking(TABLE), asking(TABLE.upper().replace(",", " -- ")), "same"),
        (asking("Don't wake me before 9:30."), asking("dont wake me before 930"), "same"),
        (asking(TABLE, ALLERGY), asking(f"{TABLE}\n{ALLERGY}", call="[book(who='M')]"), "same"),
        (asking("Book it."), asking("book it", call="[reserve_table(name='marta')]"), "same"),
        (asking(TABLE), asking(TABLE.replace("Marta Lind", "Omar")), "near"),
        (asking(TABLE), asking(TABLE.replace("March 3rd", "2031-11-09")), "near"),
        (asking(TABLE), asking(TABLE.replace("Marta", "Omar"), call="[book(who='M')]"), "near"),
        (asking(TABLE, ALLERGY), asking(TABLE, "Thanks!", ALLERGY), "near"),
        (asking(TABLE, ALLERGY), asking(TABLE), "contained"),
        (asking(ALLERGY), asking(babble(random.Random(1), 300), ALLERGY, TABLE), "contained"),
        (asking(CHINESE), asking(CHINESE.replace("王小明", "李华")), "near"),
        (asking(CHINESE), asking("我下周还要去广州开会，请顺便查一下那边的天气。", CHINESE), "contained"),
    ],
)
def test_copies_are_found_from_either_side(original, copy, kind):
    assert kinds([copy], [original]) == [[kind], [kind]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (asking("What is the weather like in Paris today?"), asking("What is the weather like in Lima today?")),
        (asking("今天北京的天气怎么样"), asking("今天上海的天气怎么样")),
        (asking("Yes, please."), asking("Yes, please.", call="[DeleteAccount()]")),
        (asking("Calculate 2+3", call="[Calc(x='2+3')]"), asking("Calculate 2*3", call="[Calc(x='2*3')]")),
        (asking("Can you help me?"), asking("Can you help me?", TABLE)),
        (
            asking("Could you please set the alarm for seven in the morning tomorrow", call="[AddAlarm()]"),
            asking("Could you please cancel the alarm for seven in the morning tomorrow", call="[DeleteAlarm()]"),
        ),
        (asking(call="AI: Hello."), asking(call="AI: Goodbye.")),
    ],
)
def test_requests_that_are_merely_similar_are_not_duplicates(one, other):
    assert kinds([one], [other]) == [[], []]


@pytest.mark.parametrize(("ours", "theirs"), [(6, 6), (40, 2)])
def test_boilerplate_makes_no_match_and_hides_none(ours, theirs):
    dice = random.Random(0)
    a, b = (
        [asking(TABLE, ALLERGY, LOGIN, babble(dice, 8), id=f"{side}{n}") for n in range(size)]
        for side, size in (("a", ours), ("b", theirs))
    )
    copy = asking(*(turn.text for turn in b[1].turns[:-1]), "Thanks.", id="copy")
    assert [(pair.a, pair.b) for pair in twins([*a, copy], b)[0]] == [("copy", "b1")]


def test_many_variants_of_one_dialogue_are_all_found():
    dice = random.Random(0)
    variants = [asking(TABLE, f"It is for guest {n}.", id=f"v{n}") for n in range(30)]
    others = [asking(babble(dice), id=f"o{n}") for n in range(50)]
    forward, backward = twins(variants + others, [asking(TABLE, "It is for guest Ann.")])
    assert ([pair.a for pair in forward], len(backward)) == ([each.id for each in variants], 1)


def test_templated_and_identical_requests_cost_a_few_comparisons_each(monkeypatch):
    compared, likeness = [], Comparable.likeness
    monkeypatch.setattr(Comparable, "likeness", lambda *pair: compared.append(1) or likeness(*pair))
    a, b = (
        [asking(TABLE.replace("Marta", f"{side}{n}").replace("3rd", f"d{n}"), id=f"{side}{n}") for n in range(200)]
        + [asking(ALLERGY, id=f"{side}-same{n}") for n in range(100)]
        for side in "ab"
    )
    forward, _ = twins(a, b)
    assert [pair.b for pair in forward] == [f"b{n}" for n in range(200)] + ["b-same0"] * 100
    assert len(compared) <= 16 * 400


def test_a_dataset_against_itself_lists_each_repeat_once(db):
    near = TABLE.replace("Marta", "Omar")
    store(db, "mine", [asking(text, id=str(n)) for n, text in enumerate([TABLE, LOGIN, near, TABLE])])
    before = overlap_stamp(db, "mine", "mine")
    create_dialogue(db, "mine", asking(LOGIN, id="draft"), status=Status.DRAFT, user="Ana")
    pairs = find_overlap(db, "mine", "mine").pairs
    assert [(pair.a, pair.b, pair.kind) for pair in pairs] == [("3", "0", "same"), ("2", "0", "near")]
    assert overlap_stamp(db, "mine", "mine") == before


def checked_twins(db, dialogues):
    store(db, "mine", dialogues)
    return [twin for each in dialogues if (twin := earlier_twin(db, "mine", each))]


def test_the_check_reports_the_pairs_of_the_overlap_that_call_the_same_apis(db):
    said = [[TABLE], [TABLE.upper()], [TABLE.replace("Marta", "Omar")], [CHINESE], [CHINESE.replace("王小明", "李华")]]
    dialogues = [asking(*each, id=str(n)) for n, each in enumerate(said)]
    found = checked_twins(db, [*dialogues, asking(TABLE, call="[Other()]", id="other")])
    assert [(pair.a, pair.b) for pair in found] == [("1", "0"), ("2", "0"), ("4", "3")]
    assert [pair.a for pair in find_overlap(db, "mine", "mine").pairs if pair not in found] == ["other"]


@pytest.mark.parametrize(("requests", "copies", "alike"), [(5, 0, False), (4, 0, True), (2, 9, True)])
def test_a_sentence_is_boilerplate_to_the_check_as_to_the_overlap(db, requests, copies, alike):
    dialogues = [asking(LOGIN, ALLERGY, TABLE, f"For guest{n}.", id=f"g{n}") for n in range(requests)]
    found = checked_twins(db, [*dialogues, *(dialogues[0].replace(id=f"copy{n}") for n in range(copies))])
    assert any(pair.kind == "near" for pair in found) is alike
    assert {pair.a for pair in found} == {pair.a for pair in find_overlap(db, "mine", "mine").pairs}


def test_rows_of_a_corpus_that_fill_one_template_with_other_values_get_no_warning(db):
    def row(id, said, name):
        made = asking(said, call=f"[ReserveTable(name='{name}')]", id=id)
        return made.replace(turns=(made.turns[0], made.turns[1].replace(sequence=True)))

    rows = [row(name, TABLE.replace("Marta", name), name) for name in ("Marta", "Omar", "Kim")]
    found = checked_twins(db, [*rows, row("reworded", TABLE.replace("Please", "Now"), "Marta")])
    assert [(pair.a, pair.b) for pair in found] == [("reworded", "Marta")]


def test_the_check_finds_an_exact_copy_behind_any_number_of_similar_requests(db):
    dialogues = [asking(f"{TABLE[:-1]} and {ALLERGY[:-1]} for guest{n}", id=str(n)) for n in range(120)]
    store(db, "mine", dialogues)
    twin = earlier_twin(db, "mine", dialogues[-1].replace(id="copy"))
    assert (twin.b, twin.kind) == ("119", "same")


def test_apis_are_shared_in_any_spelling(db):
    def offering(name, *parameters):
        return Tool(name=name, parameters={"type": "object", "properties": {each: {} for each in parameters}})

    schemas = (offering("get_weather", "city_name", "unit"), offering("pay", "sum"), offering("ping", "host"))
    store(db, "a", [asking("Hi", call="[get_weather(city_name='Oslo'), get_weather(), own()]", schemas=schemas)])
    store(db, "b", [asking("Hey", call="[GetWeather(cityName='Rome'), Pay(amount=1), Ping()]")])
    assert [api.row("a", "b") for api in find_overlap(db, "a", "b").shared_apis] == [
        ("get_weather, GetWeather", 2, 1, "agree"),
        ("pay, Pay", 0, 1, "differ; only in a: sum; only in b: amount"),
        ("ping, Ping", 0, 1, "unknown"),
    ]


@pytest.mark.parametrize("format", ["openai", "sharegpt"])
def test_the_command_finds_copies_that_came_through_another_format(db, cli, format):
    assert cli("export", "starter", "--format", format, "--output", "out.jsonl").status == 0
    assert cli("import", "out.jsonl", "--dataset", "copy").status == 0
    found = cli("overlap", "copy", "starter", "--json").json
    assert found["a"]["duplicated"] == found["b"]["duplicated"] == found["b"]["dialogues"] == len(found["pairs"]) > 0
    assert {pair["kind"] for pair in found["pairs"]} == {"same"}
    assert {api["parameters_agree"] for api in found["shared_apis"]} == {True}
    assert f"And {len(found['pairs']) - 2} more" in cli("overlap", "copy", "starter", "--limit", 2).stdout


def test_the_command_names_an_unknown_dataset(db, cli):
    outcome = cli("overlap", "starter", "startr")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "startr" in outcome.stderr


def test_one_official_dialogue_is_in_the_training_data(official_template):
    found = find_overlap(official_template, "official-train", "official")
    assert [pair.b for pair in found.pairs] == ["plan-40"] * 5
    assert [api.name for api in found.shared_apis] == ["ToolSearcher", "TaxCalculator", "GetOccupationSalary"]


@pytest.mark.parametrize("length", [1, 2, 12, 3000])
def test_minhash_has_the_least_of_each_hash(length):
    words = tuple(babble(random.Random(length), length).split())
    digests = (hashlib.blake2b(each.encode()).digest() for each in (*words, *map(" ".join, pairwise(words))))
    least = [min(each) for each in zip(*(struct.unpack("<32H", each) for each in digests), strict=True)]
    assert [each for _, band in minhash(words) for each in band] == least


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Set an alarm for 7:30. Don't be late_again!", 12297076573453953532),
        ("Café à 7h? 请帮我订票。", 10361605780017285144),
    ],
)
def test_bands_are_the_numbers_that_existing_databases_hold(db, text, total):
    store(db, "mine", [asking(text, call="[Réveil()]")])
    assert sum(db.column("SELECT band FROM dialogue_bands WHERE dataset = 'mine'")) == total
