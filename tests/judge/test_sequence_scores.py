import pytest

from apibank import load_benchmark
from apibank.agent.conversation import Conversation
from apibank.core.tools import Tool
from apibank.store.case_reviews import review_case
from apibank.store.derived.scores import score_run

from support.model_server import completion, model_server
from support.sequence_data import add_answers, add_rows, row


@pytest.fixture
def examples(db):
    """API-BLEND's metrics by two worked examples, as the datasets `names` and `values`, each with the run `m`."""
    add_rows(db, "names", row("[A(), B()]", id="1", names_only=True), row("[A(), A(), C()]", id="2", names_only=True))
    add_rows(db, "values", row("[f(x=1, y=2), g(z=3)]", id="1"))
    return (
        add_answers(db, "names", "m", {"1": "[B(), A(), X()]", "2": "[A(), A(k=1), C()]"}),
        add_answers(db, "values", "m", {"1": "[f(x=1, y=9), g(z=3, w=4)]"}),
    )


def test_counts_are_pooled_over_rows_and_datasets_are_weighted_by_rows(examples, cli):
    report = cli("blend", "report", "m", "--json").json
    keys = ("api_f1", "lcs_f1", "parameter_f1", "sequences")
    assert [report["datasets"]["names"][key] for key in keys] == [10 / 11, 8 / 11, None, 2]
    assert [report["datasets"]["values"][key] for key in keys] == [1, 1, 4 / 7, 1]
    assert [report["weighted"][key] for key in keys] == pytest.approx([31 / 33, 27 / 33, 4 / 7, 3])
    low, high = report["weighted"]["f1_intervals"]["lcs_f1"]
    assert 0 < low < 27 / 33 < high < 1
    last = cli("blend", "report", "m", "--dataset", "names").stdout.splitlines()[-1]
    assert last.split() == ["Weighted", "by", "rows", "2", "0.909", "-", "-", "0.727", "0"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["n"], "run 'n'"), (["m", "--dataset", "starter"], "run 'm'"), (["m", "--dataset", "nmes"], "dataset 'nmes'")],
)
def test_a_report_that_would_lack_something_is_refused(examples, cli, arguments, cause):
    outcome = cli("blend", "report", *arguments)
    assert (outcome.status, cause in outcome.stderr) == (2, True)


def test_a_case_that_is_set_aside_leaves_the_f1_scores(db, examples):
    score_run(db, examples[0])
    key = db.value("SELECT key FROM dialogues WHERE dataset = 'names' AND id = '1'")
    review_case(db, key, load_benchmark("names", db=db.path).cases[0], unanswerable=True, user="ana")
    assert score_run(db, examples[0]).to_json()["lcs_f1"] == 1


def test_score_prints_parameter_f1_exactly_and_normalised(db, cli, tmp_path):
    add_rows(db, "d", row("[book(day='March 5', seats='two', city='Oslo', hotel='Ibis')]"))
    (tmp_path / "p.csv").write_text("case;pred\nrow#0;book(day='5 Mar', seats=2, city='Oslo', hotel_name='Ibis')")
    printed = cli("score", "p.csv", "--dataset", "d").stdout
    assert "Parameter-F1: 0.250" in printed
    assert "Parameter-F1, normalised: 0.750" in printed
    assert "near-synonym of the gold's parameter: 1" in printed


def run(cli, db, script, *options):
    add_rows(db, "d", *(row(f"[a.b(to.city='c{n}'), a_b()]", id=str(n)) for n in range(4)))
    with model_server(script) as server:
        score = cli("run", "--dataset", "d", "--model", "m", "--base-url", server.url, "--json", *options).json
    assert [score[key] for key in ("accuracy", "api_f1", "parameter_f1", "lcs_f1", "sequences")] == [1, 1, 1, 1, 4]
    return server.requests[0]


def asked(request):
    return request.last.rpartition("Request ")[2][0]


def test_a_text_prompt_lists_the_apis_once_then_three_examples_and_the_query(db, cli):
    request = run(cli, db, lambda request: f"a.b(to.city = c{asked(request)}) [SEP] a_b()", "--shots", 3)
    instruction, first, answer, *rest = (message["content"] for message in request.body["messages"])
    assert "every API request that the query needs" in instruction
    assert first.startswith("Possible APIs:\na.b(to.city)\na_b()\n\nQuery: Request ")
    assert answer.endswith("')]\nAPI-Request: [a_b()]")
    assert [text.partition(" ")[0] for text in rest] == ["Query:", "API-Request:"] * 2 + ["Query:"]
    assert f"c{asked(request)}" not in request.text


@pytest.mark.parametrize("key", ["type", "enum", "anyOf", "items", "properties", "description", "default"])
@pytest.mark.parametrize("value", [None, 5, [None], {"a": None}])
def test_an_imported_schema_that_is_not_valid_still_makes_a_prompt(key, value):
    schema = Tool(name="f", parameters={"properties": {"x": {key: value}}})
    conversation = Conversation(row("[f(x=1)]", id="1").replace(schemas=(schema,)), None, 1)
    assert "f(x)" in conversation.as_query()
    assert "f(x)" in conversation.as_text()


def test_native_calls_come_back_under_their_own_names_even_where_those_collide(db, cli):
    def script(request):
        first, second = (tool["function"]["name"] for tool in request.body["tools"])
        return completion(calls=[(first, {"to.city": f"c{asked(request)}"}), (second, {})])

    assert "all in this one answer" in run(cli, db, script, "--native").text
