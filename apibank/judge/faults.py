"""The verdicts that need nothing to be run, for single calls and sequences alike."""

import re
from collections.abc import Collection

from apibank.core.calls.call import Call
from apibank.core.calls.parsing import without_reasoning
from apibank.core.records import RecordedCall
from apibank.judge.arguments import Comparison
from apibank.judge.verdicts import ErrorType, Verdict

STARTS_A_CALL = r"""\[\s?[A-Za-z_][\w.]{0,99}\(|<tool_call>|<function=|\{\s{0,20}["']name["']"""
_ATTEMPT = re.compile(f"API-Request:|{STARTS_A_CALL}")
_CALLED = re.compile(r"\b(\w{1,100})\(")


def no_call(text: str, known: Collection[str]) -> Verdict:
    text = without_reasoning(text)
    if _ATTEMPT.search(text) or any(name in known for name in _CALLED.findall(text)):
        return Verdict(ErrorType.MALFORMED_CALL, "It starts a call that cannot be read, or that is cut off.")
    return Verdict(ErrorType.NO_CALL, "It makes no call." if text.strip() else "It gives no answer.")


def by_arguments(comparison: Comparison, gold: RecordedCall, call: Call, parameters: Collection[str]) -> Verdict:
    wrong = tuple(comparison.wrong)
    if not wrong:
        passed = "; ".join(f"{name}: {rule}" for name, rule in comparison.harmless.items())
        return Verdict(None, f"It differs harmlessly ({passed})." if passed else "It is the gold call.", call)
    if unknown := [name for name in wrong if name not in parameters]:
        return Verdict(ErrorType.INVALID_ARGUMENT, f"{call.name} has no parameter {unknown[0]!r}.", call, None, wrong)
    left_out = all(call.arguments.get(name) is None and name in gold.arguments for name in wrong)
    reason = "; ".join(f"{name}: {difference}" for name, difference in comparison.wrong.items())
    return Verdict(ErrorType.MISSING_ARGUMENT if left_out else ErrorType.WRONG_VALUE, reason, call, None, wrong)
