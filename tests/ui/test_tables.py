from apibank.env.tables import Change
from apibank.ui.kit.text import marked_rows


def test_rows_that_calls_added_or_changed_are_marked_and_come_first():
    one, two, three, four, five, six = ({"n": number} for number in range(1, 7))
    steps = [(None, one), (two, three), (None, four), (four, five), (None, six), (six, None)]
    marked = marked_rows([one, three, one, five], [Change("numbers", *step) for step in steps])
    assert [tuple(row.values()) for row in marked] == [("● New", 5), ("● Changed", 3), ("● New", 1), ("", 1)]
    assert marked_rows([one], [Change("numbers", two, None)]) == [one]
