"""What makes a dialogue unusable, and one person's verdict under that definition."""

import re
from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import Field, model_validator

from apibank.core.errors import InputError, did_you_mean
from apibank.core.phrases import listed
from apibank.core.records import Record
from apibank.formats.files import InputFile, reading
from apibank.formats.sheets import read_sheet, yes_or_no

OTHER = "other"
"""A reason in every rubric. It is fatal when the rater says that the dialogue is unusable."""

MAX_NOTE = 10_000
RUBRIC_COLUMNS = ("reason", "fatal", "applies when", "example", "only a blemish")

_MAX_LABEL = 40
_SEPARATOR = re.compile(r"([,;|/\n])")


def turns_in_words(turns: Sequence[int]) -> str:
    return f"turn{'s' * (len(turns) > 1)} {listed(list(map(str, turns)))}" if turns else ""


def tidy_note(note: str) -> str:
    if len(note) > MAX_NOTE:
        raise InputError(f"A note holds up to {MAX_NOTE:,} characters.")
    return note.replace("\r\n", "\n").strip()


def reason_key(label: str) -> str:
    """How sheets and JSON spell a reason: `Malformed call` is `malformed_call`."""
    return "_".join(re.findall(r"[^\W_]+", label.casefold()))


class Reason(Record):
    label: str = Field(min_length=1, max_length=_MAX_LABEL)
    fatal: bool
    applies_when: str = ""
    example: str = ""
    blemish: str = ""
    """What resembles the fault but is not to be ticked."""

    @property
    def key(self) -> str:
        return reason_key(self.label)


class Judgement(Record):
    usable: bool
    reasons: tuple[str, ...] = ()
    note: str = ""
    turns: tuple[int, ...] = ()
    """Those at fault, numbered from 1."""

    @property
    def word(self) -> str:
        return "Usable" if self.usable else "Unusable"


class Rubric(Record):
    reasons: tuple[Reason, ...] = Field(min_length=1, max_length=20)
    """Gravest first: the report's looser definitions forgive them from the end."""

    @model_validator(mode="after")
    def _keys_differ(self) -> Self:
        if "" in self.keys or len(set(self.keys)) < len(self.keys):
            raise ValueError("each reason needs a name of its own, and 'other' is there already")
        return self

    @property
    def keys(self) -> list[str]:
        return [*(reason.key for reason in self.reasons), OTHER]

    @property
    def fatal(self) -> frozenset[str]:
        return frozenset(reason.key for reason in self.reasons if reason.fatal)

    def label(self, key: str) -> str:
        # A pilot's ratings may name a reason that has since been removed.
        return next((reason.label for reason in self.reasons if reason.key == key), key.replace("_", " ").capitalize())

    def labels(self, keys: Iterable[str]) -> str:
        return ", ".join(map(self.label, keys))

    def faults_in_words(self, reasons: Iterable[str], turns: Sequence[int]) -> str:
        """What a rater ticked, and where."""
        return ", ".join(filter(None, (self.labels(reasons), turns_in_words(turns))))

    def find(self, names: Iterable[str]) -> tuple[str, ...]:
        """The keys of these reasons, however they are spelled, in the rubric's order."""
        known, wanted = self.keys, {reason_key(name): name.strip() for name in names}
        for key, name in wanted.items():
            if key and key not in known:
                raise InputError(
                    f"{name[:80]!r} is not a reason in this rubric.{did_you_mean(key, known)} Use {', '.join(known)}."
                )
        return tuple(key for key in known if key in wanted)

    def named_in(self, text: str) -> tuple[str, ...]:
        """The keys of the reasons in a list, whose separators may also stand inside a label."""
        marks = {reason.key: _SEPARATOR.findall(reason.label) for reason in self.reasons}
        pieces, names = _SEPARATOR.split(text), []
        while pieces:
            runs = ["".join(pieces[:end]) for end in range(min(len(pieces), 2 * _MAX_LABEL - 1), 0, -2)]
            fitting = [run for run in runs if reason_key(run) in marks]
            # With "A", "B" and "A/B" in the rubric, `A; B` is two reasons.
            name = next((run for run in fitting if _SEPARATOR.findall(run) == marks[reason_key(run)]), None)
            names.append(name or next(iter(fitting), pieces[0]))
            pieces = pieces[len(_SEPARATOR.split(names[-1])) + 1 :]
        return self.find(names)

    def with_fatal(self, names: Iterable[str]) -> Self:
        fatal = self.find(names)
        return self.replace(reasons=tuple(reason.replace(fatal=reason.key in fatal) for reason in self.reasons))

    def tidy(self, judgement: Judgement) -> Judgement:
        """As it is stored. An unusable dialogue for which no reason is given has the reason `other`."""
        note = tidy_note(judgement.note)
        reasons = self.find(judgement.reasons) or (() if judgement.usable else (OTHER,))
        return judgement.replace(reasons=reasons, note=note, turns=tuple(sorted(set(judgement.turns))))

    def objection(self, judgement: Judgement) -> str | None:
        """Why the verdict does not follow from its reasons, if it does not."""
        fatal = [key for key in judgement.reasons if key in self.fatal]
        if judgement.usable and fatal:
            return f"A dialogue with the fault “{self.label(fatal[0])}” cannot be usable."
        if not judgement.usable and not fatal and OTHER not in judgement.reasons:
            return f"A dialogue with only “{self.labels(judgement.reasons)}” is still usable."
        return None

    def checked(self, judgement: Judgement) -> Judgement:
        """Tidied, and refused if it goes against the rubric: for someone who is there to correct it."""
        judgement = self.tidy(judgement)
        if objection := self.objection(judgement):
            raise InputError(f"{objection} Change the ticks or the verdict.")
        return judgement

    def usable_if(self, judgement: Judgement, fatal: frozenset[str]) -> bool:
        """The verdict that this rater would have given, had `fatal` been the fatal reasons."""
        ticked = set(judgement.reasons)
        if ticked & (fatal - self.fatal):
            return False
        grounds = ticked & self.fatal
        return judgement.usable or (bool(grounds) and not grounds & fatal and OTHER not in ticked)

    def rows(self) -> list[tuple[str, bool, str, str, str]]:
        """Under `RUBRIC_COLUMNS`."""
        return [(each.label, each.fatal, each.applies_when, each.example, each.blemish) for each in self.reasons]


def rubric_from_rows(rows: Iterable[tuple[str, Iterable[object]]]) -> Rubric:
    """From cells under `RUBRIC_COLUMNS`, each row with its place for messages. Empty rows are passed over."""
    reasons = []
    for where, cells in rows:
        label, fatal, applies_when, example, blemish = ("" if cell is None else str(cell).strip() for cell in cells)
        if not (label or applies_when or example or blemish):
            continue
        is_fatal = yes_or_no(fatal or "no")
        if is_fatal is None:
            raise InputError(f"{where}: under 'fatal' write yes or no, not {fatal[:80]!r}.")
        with reading(where):
            reasons.append(
                Reason(label=label, fatal=is_fatal, applies_when=applies_when, example=example, blemish=blemish)
            )
    with reading("The rubric"):
        return Rubric(reasons=tuple(reasons))


def read_rubric(file: InputFile) -> Rubric:
    rows = read_sheet(file, RUBRIC_COLUMNS[:2], RUBRIC_COLUMNS[2:])
    return rubric_from_rows((row.where, row.cells.values()) for row in rows)


DEFAULT_RUBRIC = Rubric(
    reasons=(
        Reason(
            label="Invented argument",
            fatal=True,
            applies_when="A call uses an id, name or date that nothing earlier supplied.",
            example="The user says “cancel my order”, and the call has order_id='A1234'.",
            blemish="The value can be worked out from the time or from an earlier result.",
        ),
        Reason(
            label="Unsupported reply",
            fatal=True,
            applies_when="The reply reports an action or a fact that no call bears out.",
            example="“Your table is booked”, after a call that only listed free tables.",
            blemish="A courtesy or some general advice that misleads nobody.",
        ),
        Reason(
            label="Request unmet",
            fatal=True,
            applies_when="The user does not get something that they asked for.",
            example="Asked to find a flight and book it, the assistant only finds it.",
            blemish="A needless extra step, or an optional detail passed over.",
        ),
        Reason(
            label="Placeholder result",
            fatal=True,
            applies_when="The substance of a result is filler.",
            example="The recommended laptops are “Laptop 1” and “Laptop 2”.",
            blemish="A fictional address or phone number in an otherwise real answer.",
        ),
        Reason(
            label="Malformed call",
            fatal=True,
            applies_when="A call, as written, is not valid syntax.",
            example="[GetWeather(city=San Diego)], with no quotes around the text.",
            blemish="Mixed kinds of quotes, or a misspelling in an API's description.",
        ),
        Reason(
            label="Wrong level",
            fatal=False,
            applies_when="The dialogue does not need the ability that its level names.",
            example="Level 3 (plan, search, call), but only one call besides the search.",
            blemish="There is a second call, though a slight one.",
        ),
    )
)
