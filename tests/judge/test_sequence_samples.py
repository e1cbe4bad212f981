import pytest

from apibank import load_benchmark
from apibank.agent.conversation import answer_text

from support.needs import shared

pytestmark = pytest.mark.slow

CONVERTED = {"mixatis": "mixatis", "mixsnips": "mixsnips", "topv2": "topv2", "sgd": "sgd", "multiwoz22": "multiwoz"}


def sample(name):
    return shared(f"api-blend/samples/{name}")


@pytest.mark.parametrize("name", [*CONVERTED, "starter", "toolalpaca", "toolllm", "xlam", "bfcl"])
def test_gold_in_the_prompts_notation_is_right_and_matches_in_every_count(db, cli, name):
    if name == "starter":
        command = ["blend", "convert", "api-bank", name]
    else:
        command = ["blend", "convert", CONVERTED[name], sample(name)] if name in CONVERTED else ["import", sample(name)]
    assert cli(*command, "--dataset", "d").status == 0
    benchmark = load_benchmark("d", db=db.path)
    assert benchmark.cases
    for case in benchmark.cases:
        verdict = benchmark.judge(case.id, answer_text(case.turn))
        apis = {count for key, count in verdict.counts.items() if key.startswith(("apis", "lcs"))}
        parameters = {count for key, count in verdict.counts.items() if key.startswith(("parameters", "normalised"))}
        assert (verdict.correct, apis, len(parameters) <= 1) == (True, {len(case.calls)}, True), case.id


def test_the_two_real_bfcl_results_get_their_documented_scores(db, cli):
    name = "BFCL_v4_parallel_multiple"
    cli("import", sample(f"bfcl/{name}.json"), sample(f"bfcl/possible_answer/{name}.json"), "--dataset", "d")
    for mode, figures in (("fc_mode", [177, 0.986, 0.970, 0.978]), ("prompt_mode", [180, 0.993, 0.972, 0.979])):
        score = cli("score", sample(f"bfcl/result/{mode}/{name}_result.json"), "--dataset", "d", "--json").json
        keys = ("correct", "api_f1", "parameter_f1", "parameter_f1_normalised")
        assert [round(score[key], 3) for key in keys] == figures
