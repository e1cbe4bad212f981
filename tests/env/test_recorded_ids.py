from dataclasses import replace

import pytest

from apibank.core.calls.call import Call
from apibank.core.records import Result
from apibank.env.declaring import Toolkit
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row


class Order(Row, table="orders"):
    id: str


def ids_kept(starter, answer, recorded):
    """Of an API that makes two ids, and returns `answer` of them."""
    toolkit = Toolkit("orders")

    @toolkit.api
    def order(box: Sandbox):
        made = [box.new_id(6, taken=["100001"]) for _ in range(2)]
        for each in made:
            box[Order].add(Order(id=each))
        return answer(*made)

    box = Sandbox(replace(starter, toolkits={"orders": toolkit}), "orders")
    assert len(box.execute(Call("Order"), Result(output=recorded)).changes) == 2
    return [row["id"] for row in box.table_rows("orders")]


@pytest.mark.parametrize(
    "answer",
    [
        lambda a, b: {"status": "success", "parcel": b, "order": {"id": a}},
        lambda a, b: f"Order #{a} ships as P-{b}.",
        lambda a, b: f"订单{a}的包裹是{b}。",
        lambda a, b: [int(a), int(b)],
        lambda a, b: {"100001": {"parcel": "1"}, a: {"parcel": b}},
        lambda a, b: sorted([{"id": "100001"}, {"id": a, "parcel": b}], key=lambda row: row["id"]),
    ],
)
def test_recorded_ids_are_adopted_wherever_they_stand(starter, answer):
    assert ids_kept(starter, answer, answer("100000", "42")) == ["100000", "42"]


def test_an_id_is_found_in_a_sentence_that_echoes_other_words(starter):
    assert ids_kept(starter, lambda a, b: f"Order {a} is for kim.", "Order 77 is for Dr. Kim.")[0] == "77"


@pytest.mark.parametrize(
    ("answer", "recorded"),
    [
        (lambda a, b: {"status": "success"}, {"status": "success"}),
        (lambda a, b: "Your order is placed.", "Your order is placed."),
        (lambda a, b: {"total": "12"}, {"total": "999999"}),
        (lambda a, b: a, "success"),
        (lambda a, b: a, "Placed 2 orders."),
        (lambda a, b: {"id": a}, {"due": "2026-05-25"}),
        (lambda a, b: {"id": a}, {"id": "100001"}),
    ],
)
def test_no_other_text_is_taken_for_an_id(starter, answer, recorded):
    assert ids_kept(starter, answer, recorded) == ids_kept(starter, answer, None)
