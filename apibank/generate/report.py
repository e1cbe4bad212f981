"""What a generation has made so far: its funnel, its diversity and its cost, in figures and in words."""

from dataclasses import dataclass
from typing import Any

from apibank.agent.answers import Usage, tokens_text
from apibank.core.statistics import Interval, Spread, wilson_interval
from apibank.generate.generations import Generation
from apibank.generate.recipe import Stage
from apibank.store.database import Database

_COMMONEST = 8
_ACCEPTED = "WHERE generation = ? AND rejected_at IS NULL"


@dataclass(frozen=True)
class FunnelStep:
    stage: Stage
    entered: int
    passed: int
    tokens: int


@dataclass(frozen=True)
class GenerationReport:
    generation: Generation
    funnel: list[FunnelStep]
    levels: dict[int, int]
    domains: Spread
    apis: Spread
    usage: Usage
    estimated: bool
    """Whether the server left some tokens uncounted, so that they are estimated from the text's length."""

    @property
    def attempts(self) -> int:
        return self.funnel[0].entered

    @property
    def accepted(self) -> int:
        return self.funnel[-1].passed

    @property
    def unfinished(self) -> int:
        return max(0, self.generation.quota.attempts - self.attempts)

    @property
    def interval(self) -> Interval:
        return wilson_interval(self.accepted, self.attempts)

    @property
    def cost(self) -> float | None:
        return self.generation.quota.cost(self.usage) if self.generation.quota.priced else None

    def a_dialogue(self, amount: float | None) -> float | None:
        """The accepted dialogues bear the whole cost, that of the rejects too."""
        return amount / self.accepted if amount is not None and self.accepted else None

    def to_json(self) -> dict[str, Any]:
        return {
            "dataset": self.generation.name,
            "rejects_dataset": self.generation.rejects,
            "mode": self.generation.recipe.mode,
            "attempts": self.attempts,
            "accepted": self.accepted,
            "unfinished": self.unfinished,
            "yield": self.accepted / self.attempts if self.attempts else None,
            "interval": self.interval,
            "funnel": [vars(step) for step in self.funnel],
            "levels": self.levels,
            "domains": vars(self.domains),
            "apis": vars(self.apis),
            **vars(self.usage),
            "tokens_estimated": self.estimated,
            "tokens_a_dialogue": self.a_dialogue(self.usage.total),
            "cost": self.cost,
            "cost_a_dialogue": self.a_dialogue(self.cost),
        }


@dataclass(frozen=True)
class EndedAttempt:
    attempt: int
    level: int
    domain: str | None
    rejected_at: Stage | None
    reason: str
    dialogue: int | None
    """Its key, if it reached the tester's verdict."""


def report_on(db: Database, generation: Generation) -> GenerationReport:
    def counts(sql: str) -> dict[Any, int]:
        return {row[0]: row[1] for row in db.rows(f"{sql} GROUP BY 1 ORDER BY 2 DESC, 1", generation.key)}

    def variety(sql: str) -> Spread:
        uses = counts(sql)
        return Spread(len(uses), dict(list(uses.items())[:_COMMONEST]))

    with db.snapshot():
        ended = counts("SELECT rejected_at, count(*) FROM generator_attempts WHERE generation = ?")
        tokens = generation.log(db).usage_by_stage()
        funnel, left = [], sum(ended.values())
        for stage in generation.recipe.mode.stages:
            funnel.append(FunnelStep(stage, left, left := left - ended.get(stage, 0), tokens.get(stage, Usage()).total))
        return GenerationReport(
            generation,
            funnel,
            levels=dict(sorted(counts(f"SELECT level, count(*) FROM generator_attempts {_ACCEPTED}").items())),
            domains=variety(f"SELECT lower(domain), count(*) FROM generator_attempts {_ACCEPTED}"),
            apis=variety(f"SELECT value, count(*) FROM generator_attempts, json_each(apis) {_ACCEPTED}"),
            usage=sum(tokens.values(), Usage()),
            estimated=generation.log(db).has_estimates(),
        )


def ended_attempts(
    db: Database, generation: Generation, rejected_at: Stage | None, *, limit: int = -1, offset: int = 0
) -> list[EndedAttempt]:
    """Those that were rejected at this stage, or with None those that were accepted."""
    rows = db.rows(
        """SELECT attempt, level, domain, reason, dialogue FROM generator_attempts
        WHERE generation = ? AND rejected_at IS ? ORDER BY attempt LIMIT ? OFFSET ?""",
        *(generation.key, rejected_at, limit, offset),
    )
    return [EndedAttempt(**row, rejected_at=rejected_at) for row in rows]


def raw_answers(db: Database, generation: Generation, attempt: int) -> list[tuple[Stage, str]]:
    return [(Stage(each.stage), each.completion.text) for each in generation.log(db).steps(str(attempt))]


def yield_text(report: GenerationReport) -> str:
    if not report.attempts:
        return "No attempt has ended yet."
    low, high = report.interval
    share = f"{report.accepted / report.attempts:.0%}; 95% interval {low:.0%} to {high:.0%}"
    return f"{report.accepted:,} of {report.attempts:,} attempts accepted ({share})."


def amount_text(amount: float) -> str:
    """A dialogue may cost a fraction of a cent."""
    return f"{amount:,.2f}" if amount >= 1 else f"{amount:.4f}"


def cost_text(report: GenerationReport) -> str:
    usage, each = report.usage, report.a_dialogue(report.usage.total)
    text = f"Tokens{' (estimated)' * report.estimated}: {tokens_text(usage.prompt_tokens, usage.completion_tokens)}"
    text += f", {each:,.0f} an accepted dialogue." if each else "."
    if report.cost is not None:
        each = report.a_dialogue(report.cost)
        text += f" Cost: {amount_text(report.cost)}" + (f", {amount_text(each)} an accepted dialogue." if each else ".")
    return text
