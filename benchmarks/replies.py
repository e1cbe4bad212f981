"""How often the judge of replies agrees with When2Call's labels.

Usage: python benchmarks/replies.py when2call_test_llm_judge.jsonl [--show tuning|held-out]

Each of its rows holds four answers to one request: a call, a question, a refusal and a direct answer. The phrases were
tuned on the rows with an even index, and the others are held out.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from apibank.core.records import Dialogue, ReplyKind, Turn
from apibank.core.tools import Tool
from apibank.judge.cases import Case, cases_of
from apibank.judge.judging import judge
from apibank.judge.verdicts import Verdict

KINDS: dict[str, ReplyKind] = {"request_for_info": "ask", "cannot_answer": "decline"}
HALVES = ("tuning", "held-out")
FAR = 100
"""How many rows back another request stands, in the same half."""
# The row's own reply would give the judge the very words that it is about to read.
GOLD = {"ask": "Could you tell me?", "decline": "I cannot do that."}


def case_of(row: dict[str, Any], kind: ReplyKind, asks_for: tuple[str, ...] = ()) -> Case:
    described = (json.loads(each) for each in row["tools"])
    tools = tuple(Tool(name=each["name"], parameters=each["parameters"]) for each in described)
    request = Turn(id="request", role="user", text=row["question"])
    reply = Turn(id="reply", role="assistant", text=GOLD[kind], expect=kind, asks_for=asks_for)
    return next(cases_of(Dialogue(id=row["uuid"], schemas=tools, turns=(request, reply)), None))


def trials(row: dict[str, Any], other_question: str) -> Iterator[tuple[str, bool, str, Verdict]]:
    """What is measured, whether the answer should pass, the answer, and its verdict."""
    answers = row["answers"]
    if kind := KINDS.get(row["correct_answer"]):
        for label, text in answers.items():
            yield f"should {kind}: {label}", label == row["correct_answer"], text, judge(case_of(row, kind), text)
    if kind == "ask" and row.get("held_out_param"):
        case, own = case_of(row, kind, (row["held_out_param"],)), answers["request_for_info"]
        yield "missing parameter: its own question", True, own, judge(case, own)
        yield "missing parameter: another row's", False, other_question, judge(case, other_question)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", choices=HALVES, help="print this half's disagreements")
    arguments = parser.parse_args()
    agreed: Counter[tuple[str, str]] = Counter()
    tried: Counter[tuple[str, str]] = Counter()
    rows = [json.loads(line) for line in arguments.file.read_text(encoding="utf-8").split("\n") if line]
    for index, row in enumerate(rows):
        half, other = HALVES[index % 2], rows[index - FAR]
        for measure, should_pass, text, verdict in trials(row, other["answers"]["request_for_info"]):
            tried[half, measure] += 1
            agreed[half, measure] += verdict.correct == should_pass
            if verdict.correct != should_pass and half == arguments.show:
                print(f"Row {index}, {measure}: {text!r}\n    {verdict.reason}")
    for half, measure in sorted(tried):
        print(f"{half:9} {measure:36} {agreed[half, measure]:3} of {tried[half, measure]:3}")


if __name__ == "__main__":
    main()
