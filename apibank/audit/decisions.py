"""From ratings to one decision an item: a strict majority, or else a lead. All of this is for a lead's eyes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from apibank.audit.audits import Audit, check_current
from apibank.audit.ledger import Entry, Item, Kind, entries_of, entries_on, items_of, record
from apibank.audit.rating import seats
from apibank.audit.rubric import Judgement
from apibank.core.errors import ConflictError
from apibank.store.database import Database
from apibank.store.people import Role, require


@dataclass(frozen=True)
class Votes:
    """Where one item stands."""

    item: Item
    seats: int
    entries: list[Entry]
    """The current ones."""

    def of_kind(self, kind: Kind) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind is kind]

    @property
    def ratings(self) -> list[Entry]:
        return self.of_kind(Kind.RATING)

    @property
    def full(self) -> bool:
        return len(self.ratings) >= self.seats

    @property
    def majority(self) -> bool | None:
        """Only once every rater has spoken, so that a late dissent still counts in the agreement."""
        return majority_of(bool(rating.usable) for rating in self.ratings) if self.full else None

    @property
    def ruling(self) -> Entry | None:
        """A lead never overrules a majority: a ruling lapses if a rater's change ends the tie."""
        return next(iter(self.of_kind(Kind.RULING)), None) if self.majority is None else None

    @property
    def usable(self) -> bool | None:
        """None while it is undecided."""
        return self.ruling.usable if self.ruling else self.majority

    @property
    def tied(self) -> bool:
        return self.full and self.majority is None

    @property
    def disputed(self) -> bool:
        return len({rating.usable for rating in self.ratings}) > 1

    @property
    def skipped(self) -> bool:
        return not self.full and bool(self.of_kind(Kind.SKIP))

    def open_to(self, rater: str) -> bool:
        """Whether this person could still become one of its raters."""
        rated = any(entry.rater.casefold() == rater.strip().casefold() for entry in self.ratings)
        return not (rated or self.full or self.ruling)

    @property
    def for_a_lead(self) -> bool:
        return self.tied or self.skipped or self.ruling is not None


@dataclass(frozen=True)
class Standing:
    """How far an audit has come. It gives nothing away about the rate."""

    items: int
    decided: int
    tied: int
    """Like `skipped`, it counts only the undecided."""
    skipped: int
    ratings: int

    @classmethod
    def of(cls, tallied: list[Votes]) -> "Standing":
        undecided = [tally for tally in tallied if tally.usable is None]
        return cls(
            items=len(tallied),
            decided=len(tallied) - len(undecided),
            tied=sum(tally.tied for tally in undecided),
            skipped=sum(tally.skipped for tally in undecided),
            ratings=sum(len(tally.ratings) for tally in tallied),
        )

    @property
    def complete(self) -> bool:
        return self.decided == self.items

    def summary(self) -> str:
        waiting = self.items - self.decided - self.tied - self.skipped
        rest = {"waiting for raters": waiting, "tied": self.tied, "skipped": self.skipped}
        parts = [f"{self.decided:,} of {self.items:,} items decided", *(f"{n:,} {why}" for why, n in rest.items() if n)]
        return f"{', '.join(parts)}."


def majority_of(votes: Iterable[bool]) -> bool | None:
    lead = sum(1 if vote else -1 for vote in votes)
    return lead > 0 if lead else None


def tallies(db: Database, audit: Audit) -> list[Votes]:
    by_item = defaultdict(list)
    for entry in entries_of(db, audit, "r.state = 'current'"):
        by_item[entry.item].append(entry)
    return [Votes(item, seats(audit), by_item[item.key]) for item in items_of(db, audit)]


def tally_of(db: Database, audit: Audit, item: Item) -> Votes:
    return Votes(item, seats(audit), [entry for entry in entries_on(db, item) if entry.state == "current"])


def standing(db: Database, audit: Audit) -> Standing:
    return Standing.of(tallies(db, audit))


def referred(db: Database, audit: Audit) -> list[Votes]:
    """The tied and the skipped items, with those that a lead has yet to decide first."""
    found = [] if audit.piloting else [tally for tally in tallies(db, audit) if tally.for_a_lead]
    return sorted(found, key=lambda tally: (tally.ruling is not None, not tally.tied))


def adjudicate(db: Database, audit: Audit, item: Item, judgement: Judgement, *, user: str) -> None:
    """A lead decides a tied or skipped item. The ratings, and so the agreement, stay as they were."""
    require(db, user, Role.LEAD)
    judgement = audit.design.rubric.checked(judgement)
    with db.write():
        check_current(db, audit)
        if audit.piloting or not tally_of(db, audit, item).for_a_lead:
            raise ConflictError(f"Item {item.number} is neither tied nor skipped, so its raters decide it.")
        record(db, item, user, Kind.RULING, judgement)
