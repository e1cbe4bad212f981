"""The two ways to judge, by name."""

from apibank.core.errors import unknown
from apibank.judge import judging, paper
from apibank.judge.cases import Case
from apibank.judge.verdicts import Protocol, Verdict

_JUDGES = {Protocol.EXECUTION: judging.judge, Protocol.PAPER: paper.judge}


def protocol_named(name: str) -> Protocol:
    if name not in _JUDGES:
        raise unknown("protocol", name, _JUDGES)
    return Protocol(name)


def judge_by(protocol: str, case: Case, text: str) -> Verdict:
    return _JUDGES[protocol_named(protocol)](case, text)
