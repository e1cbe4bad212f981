"""Searching dialogues' text, however it came into the database."""

import json

import pytest
from release.released import write_database

from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, get_dialogue, iterate_dialogues, revise
from apibank.store.indexes import earlier_twin
from apibank.store.search import Query, count_matches, search_dialogues
from apibank.workspace import open_workspace

from support.building import dialogue
from support.model_server import model_server

TEXTS = {
    "a": "Größe of the 100% cake",
    "b": "请帮我计算 cake of the day",
    "c": "NOT near(x) OR text:y* ^z",
    "d": "before\0after",
    "Row-17": "abcd bcde",
}
FOUND = {
    "CAKE the": "a b",
    '"cake of"': "b",
    "GRÖSSE": "a",
    "röß": "a",
    "row-1": "Row-17",
    "abcde": "",
    "cake 100": "a",
    "计": "b",
    "计算": "b",
    "帮我计算": "b",
    "算 cake": "b",
    "%": "a",
    "_": "",
    "'; --": "",
    'cake"': "a b",
    "NOT": "c",
    "cake OR near": "",
    "near(x)": "c",
    "text:y*": "c",
    "cak*": "",
    "^z": "c",
    "-cake": "",
    "after": "d",
    "e\0a": "d",
    "cake" * 500: "",
}


def ids(db, text):
    return " ".join(hit.id for hit in search_dialogues(db, "mine", Query(text), limit=9))


def store(db, texts):
    create_dataset(db, "mine", world=None, user="ana")
    add_dialogues(db, "mine", [dialogue(f"User: {text}", id=id) for id, text in texts.items()], user="ana")


def steps(db, text):
    counted = []
    db.connection.set_progress_handler(lambda: counted.append(1), 10)
    count_matches(db, "mine", Query(text))
    db.connection.set_progress_handler(None, 0)
    return len(counted)


def test_a_query_is_text_and_finds_parts_of_words_phrases_ids_and_chinese(db):
    store(db, TEXTS)
    assert {text: ids(db, text) for text in FOUND} == FOUND


def test_an_import_is_found_before_it_is_indexed_and_after(db, cli, tmp_path, monkeypatch):
    texts = TEXTS | {f"n{n}": f"Hello {n:b}" for n in range(500)}
    rows = ({"id": id, "messages": [{"role": "user", "content": text}]} for id, text in texts.items())
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with monkeypatch.context() as killed:
        killed.setattr("apibank.store.exchange.importing.index_new_texts", lambda db: None)
        assert cli("import", "chat.jsonl", "--dataset", "mine").status == 0
    assert {text: ids(db, text) for text in FOUND} == FOUND
    scanning = steps(db, "cake")
    assert cli("import", "chat.jsonl", "--dataset", "mine").status == 0
    assert {text: ids(db, text) for text in FOUND} == FOUND
    assert steps(db, "cake") < scanning / 5


def test_only_the_current_revision_is_found(db):
    store(db, {"a": "Bake a cake"})
    for line, cake, alarm in (("[AddAlarm(at='7')]", "", "a"), ("User: Bake a cake", "a", "")):
        revise(db, get_dialogue(db, "mine", "a"), dialogue(line, id="a"), user="ana", note="")
        assert (ids(db, "cake"), ids(db, "addalarm(at")) == (cake, alarm)


@pytest.mark.parametrize("text", ["alarm", "天气", '"test data"'])
def test_a_released_database_gets_its_indexes(tmp_path, text):
    with model_server(lambda request: "Test data") as server:
        db = open_workspace(write_database(tmp_path, server.url))
    holding = db.column(
        "SELECT dataset FROM dialogues JOIN dialogue_texts ON dialogue = key WHERE instr(text, ?)", text.strip('"')
    )
    assert sum(count_matches(db, name, Query(text)) for name in set(holding)) == len(holding) > 0
    assert not db.column("SELECT dialogue FROM dialogue_texts WHERE NOT indexed")
    first = next(iterate_dialogues(db, "starter")).dialogue
    assert earlier_twin(db, "starter", first.replace(id="copy")).b == first.id
