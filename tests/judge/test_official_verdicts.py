import json
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

import apibank
from apibank.core.calls.call import format_call
from apibank.judge import paper
from apibank.judge.exact_answers import judge_if_exact
from apibank.judge.judging import judge
from apibank.store.datasets import dataset_world

from support.needs import shared


@pytest.fixture(scope="module")
def benchmark(official_template):
    return apibank.load_benchmark("official", db=official_template.path)


@pytest.fixture(scope="module")
def rows():
    lines = shared("api-bank/verdicts.jsonl").read_bytes().splitlines()
    return [row | {"case": f"{row['file'].removesuffix('.jsonl')}#{row['id'] // 2}"} for row in map(json.loads, lines)]


def test_the_gold_scores_100_percent_in_any_notation(benchmark):
    assert (len(benchmark.cases), sum(case.set_aside for case in benchmark.cases)) == (753, 8)
    for case in benchmark.cases:
        as_json = json.dumps({"name": case.gold.name, "arguments": case.gold.arguments})
        assert all(benchmark.judge(case.id, text).correct for text in (format_call(case.gold), as_json)), case.id


def test_every_rewrite_passes_and_every_mutation_fails(benchmark, rows):
    passed = Counter((row["kind"].partition(":")[0], benchmark.judge(row["case"], row["pred"]).correct) for row in rows)
    assert passed.keys() == {("gold", True), ("rewrite", True), ("mutation", False)}


def test_an_exact_answer_gets_the_judges_verdict_without_a_replay(official_template, benchmark, rows):
    texts = defaultdict(list)
    for row in rows:
        texts[row["case"]].append(row["pred"])
    exact = Counter()
    for dataset in ("official", "official-corrected", "starter", "shop"):
        world = dataset_world(official_template, dataset)
        for case in apibank.load_benchmark(dataset, db=official_template.path).cases:
            recorded = [format_call(each.call) for each in case.turn.calls]
            as_json = [json.dumps({"name": each.name, "arguments": each.arguments}) for each in case.calls]
            for text in {*texts[case.id], *recorded, *as_json, " ".join([*recorded, "[GetToday()]"]), "No."}:
                if quick := judge_if_exact(case.dialogue, world, case.turn_index, text):
                    assert quick == replace(judge(case, text), result=None), (case.id, text)
                    exact[dataset] += 1
    assert len(exact) == 4 and exact["official"] >= 2 * 753


def test_the_paper_protocol_agrees_with_the_authors_evaluator(benchmark, rows):
    passable = [row for row in rows if row["reference_passes_gold"]]
    verdicts = [benchmark.judge(row["case"], row["pred"], protocol="paper").correct for row in passable]
    assert [row for row, ours in zip(passable, verdicts, strict=True) if ours != row["reference_correct"]] == []


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("""[F(a="Don't go", b=3.5)]""", {"a": "Don", "b": "3"}),
        ("[F(a=['x'], b=['y'])]", {"a": "['x'], b=['y']"}),
        ("[F(a='x')] or [G(a='y')]", {"a": "y"}),
        ("[F(a='x',\nb='y')]", None),
        ("F(a='x')", None),
    ],
)
def test_the_paper_protocol_keeps_their_parsers_faults(text, arguments):
    assert paper.parse(text) == (arguments and apibank.Call("F", arguments))


def test_the_authors_rows_count_753_once_and_779_their_way(official_db, release, cli, tmp_path):
    names = ("level-1-api", "level-2-api", "level-3-batch-inf")
    rows = [row for name in names for row in json.loads((release / f"test-data/{name}.json").read_bytes())]
    (tmp_path / "gold.json").write_text(
        json.dumps([row | {"pred": row.get("output") or row["expected_output"]} for row in rows])
    )
    ours = cli("score", "gold.json", "--dataset", "official", "--json").json
    assert [ours[key] for key in ("accuracy", "scored", "set_aside", "missing", "unmatched", "duplicates")] == [
        1,
        745,
        8,
        0,
        0,
        0,
    ]
    assert (ours["whole_dialogues"]["correct"], ours["whole_dialogues"]["scored"]) == (50, 50)
    theirs = cli("score", "gold.json", "--dataset", "official", "--protocol", "paper", "--json").json
    assert [level["scored"] for level in theirs["levels"].values()] == [399, 135, 245]


@pytest.mark.parametrize(("name", "replies"), [("level-1-response", 375), ("level-3-batch-inf-response", 50)])
def test_the_gold_replies_score_1(official_db, release, cli, tmp_path, name, replies):
    rows = json.loads((release / f"test-data/{name}.json").read_bytes())
    (tmp_path / "gold.json").write_text(
        json.dumps([row | {"pred": row.get("output") or row["expected_output"]} for row in rows])
    )
    score = cli("score", "gold.json", "--dataset", "official", "--replies", "--json").json
    assert (score["replies"], score["unmatched"], score["rouge_l"]) == (replies, 0, pytest.approx(1, abs=0.005))


def test_the_qwen_files_denominator_is_plain(official_db, cli):
    path = shared("api-bank/predictions/qwen3.6-35b-a3b.jsonl")
    score = cli("score", path, "--dataset", "official", "--json").json
    assert [score[key] for key in ("cases", "scored", "set_aside", "missing", "unmatched")] == [389, 351, 8, 30, 0]
    assert score["missing_by_api"]["RecordHealthData"] == 19
    assert score["accuracy_over_all"] == score["correct"] / 381
    assert "accuracy over all cases" in cli("score", path, "--dataset", "official").stdout


def test_logins_with_a_password_that_nobody_gave_are_flagged(official_db, cli):
    cli("score", shared("api-bank/predictions/smollm2-360m.jsonl"), "--dataset", "official")
    flagged = (
        "SELECT count(*) FROM cases WHERE dataset = 'official' AND level = 1 AND api = ? AND flag LIKE '%password%'"
    )
    assert official_db.value(flagged, "GetUserToken") == 6
