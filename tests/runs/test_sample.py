from apibank.store.dialogues import add_dialogues


def test_a_sample_is_the_same_for_every_model_and_only_its_cases_count(run, server):
    first = run("--sample", 5, "--seed", 3).json
    assert (first["run"], first["cases"], first["scored"], first["missing"]) == ("m sample 5 seed 3", 5, 5, 0)
    assert len(server.requests) == 5
    drawn = first["settings"]["sampled"]
    assert run("--sample", 5, "--seed", 3, "--model", "other").json["settings"]["sampled"] == drawn
    assert run("--sample", 5, "--seed", 4).json["settings"]["sampled"] != drawn
    assert set(run("--sample", 8, "--seed", 3).json["settings"]["sampled"]) > set(drawn)


def test_a_sample_resumes_unchanged_when_the_dataset_has_grown(run, server, db, few):
    begun = run("--sample", 5, "--limit", 2).json
    assert (begun["scored"], begun["missing"]) == (2, 3)
    add_dialogues(db, "few", [each.replace(id=f"new-{each.id}") for each in few], user="ana")
    ended = run("--sample", 5).json
    assert (ended["scored"], ended["missing"], len(server.requests)) == (5, 0, 5)


def test_a_sample_may_be_of_tasks_or_larger_than_the_dataset(run, cases):
    assert run("--sample", 1000).json["scored"] == cases
    tasks = run("--agent", "--sample", 2).json
    assert (tasks["cases"], tasks["missing"]) == (2, 0)


def test_a_dialogue_counts_as_whole_only_if_the_sample_has_all_its_calls(run, few):
    plans = [each for each in few if each.level == 3]
    assert run("--level", 3, "--sample", 1).json["whole_dialogues"]["scored"] == 0
    assert run("--level", 3, "--sample", 1000).json["whole_dialogues"]["scored"] == len(plans) > 0


def test_replies_go_with_their_calls(run):
    summary = run("--sample", 4, "--level", 1, "--replies").json
    assert (summary["scored"], summary["answers"]) == (4, 4 + summary["replies"])
    assert 0 < summary["replies"] <= 4


def test_a_seed_needs_a_sample(run):
    assert "Give --sample too" in run("--seed", 1).stderr
