import json
import sys

import pytest

from apibank.core.errors import InputError
from apibank.train.folder import Folder
from apibank.train.recipes import settings_from

from support.auditing import add_dataset, generated

RECORD = {"model": "base", "settings": {"learning_rate": 0.1}, "data": {"digest": "a"}}


@pytest.fixture
def train(cli, db):
    add_dataset(db, [generated(0)])
    return lambda *options: cli("train", "--dataset", "made", *options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--recipe", "lynx"), ("full", 3, 256, 2e-5)),
        (("--recipe", "api-blend"), ("qlora", 2, 8, 5e-5)),
        (("--method", "lora", "--epochs", 0.5, "--batch-size", 4, "--learning-rate", 1e-3), ("lora", 0.5, 4, 1e-3)),
    ],
)
def test_recipes_hold_the_papers_settings_until_they_are_overridden(train, options, expected):
    settings = train("--dry-run", "--json", *options).json["settings"]
    assert tuple(settings[name] for name in ("method", "epochs", "batch_size", "learning_rate")) == expected


def test_a_step_has_the_same_examples_on_any_number_of_devices():
    assert settings_from("api-blend").accumulation(1) == 8
    assert settings_from("lynx", device_batch_size=4).accumulation(8) == 8
    with pytest.raises(InputError, match="must be a multiple"):
        settings_from("api-blend").accumulation(3)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--recipe", "lion"), "Known: api-blend, lynx"),
        (("--epochs", "nan"), "epochs"),
        (("--batch-size", 0), "batch_size"),
        (("--dataset", "absent"), "no dataset 'absent'"),
        (("--status", "draft"), "nothing to train on"),
        (("--prompts", "authors"), "apibank download"),
        (("--output", "tuned", "--examples", "tuned/examples.jsonl"), "a file outside it"),
    ],
)
def test_bad_options_are_explained(train, options, said):
    outcome = train("--dry-run", *options)
    assert (outcome.status, said in outcome.stderr) == (2, True)


def test_without_the_extra_it_says_how_to_install_it(train, monkeypatch):
    monkeypatch.setitem(sys.modules, "trl", None)
    outcome = train("--model", "m", "--output", "tuned")
    assert (outcome.status, 'pip install ".[train]"' in outcome.stderr) == (2, True)


def add_checkpoint(folder, step, state=None):
    path = folder.checkpoints / f"checkpoint-{step}"
    path.mkdir(parents=True)
    (path / "trainer_state.json").write_text(json.dumps({"global_step": step}) if state is None else state)
    return path


def test_a_checkpoint_that_was_cut_off_is_passed_over(tmp_path):
    folder = Folder(tmp_path)
    add_checkpoint(folder, 9)
    whole = add_checkpoint(folder, 10)
    add_checkpoint(folder, 11, '{"global_st')
    (folder.checkpoints / "checkpoint-12").mkdir()
    assert folder.last_checkpoint() == whole


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"model": "other"}, "model was base, not other"),
        ({"settings": {"learning_rate": 0.2}}, "learning rate was 0.1, not 0.2"),
        ({"data": {"digest": "b"}}, "examples were different"),
    ],
)
def test_only_the_same_training_is_resumed(tmp_path, change, said):
    folder = Folder(tmp_path / "tuned")
    folder.save_record(RECORD)
    assert folder.earlier_record(RECORD | change) is None  # Nothing has been trained yet.
    add_checkpoint(folder, 1)
    assert folder.earlier_record(RECORD) == RECORD
    with pytest.raises(InputError, match=said):
        folder.earlier_record(RECORD | change)


@pytest.mark.parametrize("name", ["config.json", "training.json"])
def test_a_folder_with_other_things_in_it_is_refused(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="new folder"):
        Folder(tmp_path).earlier_record(RECORD)
