"""What a run has used and met so far: its answers, its tokens and the server's faults."""

from dataclasses import dataclass

from apibank.agent.answers import fault_lines, tokens_text
from apibank.store.database import Database
from apibank.store.runs import Run, adaptations_of, answers_and_tokens, problem_counts


@dataclass(frozen=True)
class RunUsage:
    answers: int
    prompt_tokens: int | None
    completion_tokens: int | None
    """None if the server or the file gave no counts."""
    cut_short: int
    server_faults: dict[str, int]
    """By message, how many answers are missing because of it."""
    adaptations: dict[str, str]
    """By name, what was changed in its requests to suit the server."""

    def tokens_text(self) -> str:
        if self.prompt_tokens is None and self.completion_tokens is None:
            return "Tokens were not counted."
        return f"Tokens: {tokens_text(self.prompt_tokens or 0, self.completion_tokens or 0)}."

    def warnings(self) -> list[str]:
        lines = fault_lines(self.server_faults, "unanswered", "not held against the model")
        if self.cut_short:
            lines.append(f"{self.cut_short:,} of {self.answers:,} answers ran into the token limit.")
        return [*lines, *self.adaptations.values()]


def usage_of(db: Database, run: Run) -> RunUsage:
    problems = problem_counts(db, run)
    faults = {fault: count for fault, count in problems.items() if fault is not None}
    return RunUsage(*answers_and_tokens(db, run), problems.get(None, 0), faults, adaptations_of(db, run))
