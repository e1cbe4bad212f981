"""Arithmetic, by a small recursive-descent parser over exact fractions."""

import re
from collections import deque
from fractions import Fraction
from typing import Annotated

from apibank.core.tools import Compare
from apibank.env.apis.toolkits import everyday, planning
from apibank.env.declaring import returns
from apibank.env.environment import ApiError, Fault
from apibank.env.kinds import Kind, Text
from apibank.env.sandbox import Sandbox

_MAX_LENGTH = 1_000
_MAX_NESTING = 50

_TOKEN = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+|\S")
_TYPOGRAPHIC = str.maketrans("×÷−", "*/-")


@everyday.query
@planning.query
def calculator(
    box: Sandbox,
    formula: Annotated[Text, Kind(Compare.FORMULA), "Numbers, + - * / and round brackets, such as '(4 - 1.5) * 8'."],
) -> Annotated[float, returns(result="The formula's value.")]:
    """Calculate an arithmetic formula: add, subtract, multiply and divide numbers."""
    if len(formula) > _MAX_LENGTH:
        raise _invalid(f"is longer than {_MAX_LENGTH:,} characters")
    tokens = deque(_TOKEN.findall(formula.translate(_TYPOGRAPHIC)))
    try:
        value = _sum(tokens, depth=0)
        if tokens:
            raise _invalid(f"has {tokens[0]!r} where an operator should be")
        return float(value)
    except ZeroDivisionError:
        raise ApiError("The formula divides by zero.") from None
    except OverflowError:
        raise ApiError("The result is too large.") from None


def _sum(tokens: deque[str], depth: int) -> Fraction:
    value = _product(tokens, depth)
    while tokens and tokens[0] in ("+", "-"):
        value += _product(tokens, depth)  # The operator is read as the next term's sign.
    return value


def _product(tokens: deque[str], depth: int) -> Fraction:
    value = _factor(tokens, depth)
    while tokens and tokens[0] in ("*", "/"):
        multiply = tokens.popleft() == "*"
        factor = _factor(tokens, depth)
        value = value * factor if multiply else value / factor
    return value


def _factor(tokens: deque[str], depth: int) -> Fraction:
    sign = 1
    while tokens and tokens[0] in ("+", "-"):
        sign *= -1 if tokens.popleft() == "-" else 1
    if not tokens:
        raise _invalid("ends where a number should be")
    token = tokens.popleft()
    if token != "(":
        if not re.search("[0-9]", token):
            raise _invalid(f"has {token!r} where a number should be")
        return sign * Fraction(token)
    if depth == _MAX_NESTING:
        raise _invalid(f"has brackets more than {_MAX_NESTING} deep")
    value = _sum(tokens, depth + 1)
    if not tokens or tokens.popleft() != ")":
        raise _invalid("has a bracket that is not closed")
    return sign * value


def _invalid(cause: str) -> ApiError:
    return ApiError(f"The formula {cause}.", Fault.INVALID_ARGUMENT)
