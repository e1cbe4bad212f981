"""The log of completions. Each is saved as it arrives, so that a job which starts again asks only for the rest."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Self

from apibank.agent.answers import Completion, ToolCall, Usage
from apibank.store.database import Database


@dataclass(frozen=True)
class Logged:
    stage: str
    completion: Completion


@dataclass(frozen=True)
class Log:
    """One job's completions. A job has items, such as tasks or attempts, and each item has steps."""

    db: Database
    job: str
    run: int | None = None
    """The run with which they are deleted."""

    @classmethod
    def of_run(cls, db: Database, run: int) -> Self:
        return cls(db, f"run {run}", run)

    def is_empty(self) -> bool:
        return not self.db.value("SELECT 1 FROM completions WHERE job = ? LIMIT 1", self.job)

    def steps(self, item: str) -> list[Logged]:
        logged = []
        for row in self.db.rows("SELECT * FROM completions WHERE job = ? AND item = ? ORDER BY step", self.job, item):
            answer, usage = json.loads(row["answer"]), Usage(row["prompt_tokens"], row["completion_tokens"])
            calls = tuple(ToolCall(**each) for each in answer.get("tool_calls", ()))
            flags = bool(answer.get("cut_short")), bool(row["estimated"])
            logged.append(Logged(row["stage"], Completion(answer["text"], calls, usage, *flags)))
        return logged

    def resume(self, item: str) -> Callable[[str, Callable[[], Completion]], Logged]:
        """Gives the item's next step each time that it is called. It asks the model once the saved ones are used up."""
        saved, taken = self.steps(item), 0

        def next_step(stage: str, ask: Callable[[], Completion]) -> Logged:
            nonlocal saved, taken
            if taken == len(saved):
                self._add(item, taken, stage, ask())
                saved = self.steps(item)  # If another process was first, its answer is the one to go on from.
            taken += 1
            return saved[taken - 1]

        return next_step

    def usage_by_stage(self) -> dict[str, Usage]:
        sql = "SELECT stage, sum(prompt_tokens), sum(completion_tokens) FROM completions WHERE job = ? GROUP BY stage"
        return {stage: Usage(*tokens) for stage, *tokens in self.db.rows(sql, self.job)}

    def usage(self) -> Usage:
        return sum(self.usage_by_stage().values(), Usage())

    def has_estimates(self) -> bool:
        return bool(self.db.value("SELECT 1 FROM completions WHERE job = ? AND estimated LIMIT 1", self.job))

    def _add(self, item: str, step: int, stage: str, completion: Completion) -> None:
        answer = asdict(completion)
        usage, estimated = answer.pop("usage"), answer.pop("estimated")
        self.db.execute(
            "INSERT OR IGNORE INTO completions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(self.job, item, step, stage, *usage.values(), estimated, self.run),
            json.dumps(answer, ensure_ascii=False),
        )
