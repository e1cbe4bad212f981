"""The judge: a case and a model's raw answer in, a verdict out."""

from apibank.core.calls.parsing import parse_calls
from apibank.core.errors import unknown
from apibank.judge import paper
from apibank.judge.cases import Case
from apibank.judge.end_state import judge_end_state
from apibank.judge.expectations import Calls, EndState, Reply
from apibank.judge.pairing import judge_calls
from apibank.judge.verdicts import Protocol, Verdict


def judge(case: Case, text: str) -> Verdict:
    """The `execution` protocol."""
    match case.expectation:
        case Calls() as expected:
            return judge_calls(case, expected, text)
        case Reply():
            return judge_calls(case, Calls(()), text)
        case EndState():
            return judge_end_state(case, parse_calls(text))


_JUDGES = {Protocol.EXECUTION: judge, Protocol.PAPER: paper.judge}


def protocol_named(name: str) -> Protocol:
    if name not in _JUDGES:
        raise unknown("protocol", name, _JUDGES)
    return Protocol(name)


def judge_by(protocol: str, case: Case, text: str) -> Verdict:
    return _JUDGES[protocol_named(protocol)](case, text)
