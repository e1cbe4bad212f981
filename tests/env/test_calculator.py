from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apibank.core.calls.call import Call
from apibank.env.sandbox import Sandbox


def calculate(world, formula):
    return Sandbox(world, "everyday").execute(Call("Calculator", {"formula": formula})).result


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-1+2", 1),
        ("5+(-1)", 4),
        ("2*-3", -6),
        ("2--3", 5),
        ("((1+2)*(3+(4-2)))/.5", 30),
        ("0.1 + 0.2", 0.3),
        ("10-4-3", 3),
        ("8/4/2", 1),
        ("6 × 7", 42),
        ("007", 7),
    ],
)
def test_it_handles_signs_decimals_and_nested_brackets(starter, formula, value):
    assert calculate(starter, formula).output == value


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1/(2-2)", "divides by zero"),
        ("9**9**9", "'*' where a number should be"),
        ("1e999999999", "'e' where an operator should be"),
        ("(1+2", "not closed"),
        ("1 2", "'2' where an operator should be"),
        ("1+", "ends where a number should be"),
        ("open('x')", "'o' where a number should be"),
        ("(" * 400 + "1" + ")" * 400, "more than 50 deep"),
        ("1+" * 5000 + "1", "longer than 1,000"),
        ("9" * 400, "too large"),
    ],
)
def test_it_refuses_what_is_not_arithmetic(starter, formula, cause):
    assert cause in calculate(starter, formula).error


def combined(parts):
    (left, x), sign, (right, y) = parts
    return (
        (f"({left}{sign}{right})", {"+": x + y, "-": x - y, "*": x * y}[sign]) if sign != "/" else (f"{left}/4", x / 4)
    )


numbers = st.integers(-999, 999).map(lambda tenths: (str(tenths / 10), Fraction(tenths, 10)))
formulas = st.recursive(
    numbers, lambda inner: st.tuples(inner, st.sampled_from("+-*/"), inner).map(combined), max_leaves=12
)


@given(formulas)
def test_it_agrees_with_exact_arithmetic(starter, formula):
    assert calculate(starter, formula[0]).output == float(formula[1])
