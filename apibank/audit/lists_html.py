"""Links from a report's counts, and the dialogues that they lead to."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from markupsafe import Markup

from apibank.audit.dialogue_lists import Count, DialogueList, Phrase, Sources
from apibank.audit.rubric import Rubric
from apibank.audit.screening import Fault
from apibank.audit.votes import Kind, PublishedVote
from apibank.core.phrases import clipped, plural
from apibank.core.records import Dialogue
from apibank.render.dialogue import around_turns, turns_to_judge
from apibank.render.elements import Note, badge, join, tag

_MOST_IN_A_FILE = 1000
_LINK = Markup('<a href="{}">{}</a>')
_TARGET = Markup('<section class="ab-target" id="{}">{}<p><a href="#top">Back to the top</a></p></section>')


@dataclass(frozen=True)
class Links:
    sources: Sources
    address: Callable[[str], str]
    """From a list's key."""

    def __call__(self, words: object, key: str) -> Markup:
        """Plain words, if no dialogue is behind them."""
        found = self.sources.lists.get(key)
        return _LINK.format(self.address(key), words) if found and found.revisions else join([words])

    def phrase(self, phrase: Phrase) -> Markup:
        return join(self(*part) if isinstance(part, Count) else part for part in phrase)


def anchor_of(key: str) -> str:
    """A list's place in the exported file. A key may hold any name."""
    return f"#list-{hashlib.sha256(key.encode()).hexdigest()[:12]}"


def remark_html(rubric: Rubric, remark: PublishedVote) -> Markup:
    """One person's word on an item."""
    who = {Kind.RULING: " (lead)", Kind.SURPLUS: " (not counted)"}.get(remark.kind, "")
    verdict = badge("Skipped") if remark.available is None else _verdict(remark.available)
    note = tag("div", remark.note, css="ab-text ab-muted") if remark.note else ""
    why = rubric.faults_in_words(remark.reasons, remark.turns)
    return tag("div", tag("b", remark.rater), f"{who} ", verdict, f" {why}", note, css="ab-remark")


def _verdict(usable: bool) -> Markup:
    return badge("Usable", "good") if usable else badge("Unusable", "bad")


def faulted_html(dialogue: Dialogue, faults: Iterable[Fault], votes: Iterable[PublishedVote] = ()) -> Markup:
    """As raters see it. Under a turn stand what the program found there, and who pointed to it."""
    notes = defaultdict(list)
    for fault in faults:
        notes[fault.turn].append(Note(fault.message, "warning", "The automatic check:"))
    for vote in votes:
        for number in vote.turns:
            notes[number - 1].append(Note("points to this turn.", "bad", vote.rater))
    return around_turns(dialogue, turns_to_judge(dialogue, notes), notes)


def folded_html(sources: Sources, listed: DialogueList, start: int, stop: int) -> Markup:
    """Part of a list, for the page: each dialogue unfolds from its first words."""
    shown = listed.revisions[start:stop]
    entries = (
        tag("details", tag("summary", heading, tag("span", listed.remarks.get(revision, ""), css="ab-muted")), body)
        for revision, (heading, body) in zip(shown, _entries(sources, shown), strict=True)
    )
    return tag("div", *entries, css="ab-listed")


def targets_html(sources: Sources) -> Markup:
    """Every list and its dialogues, for the file. Each shows when a link leads to it, which takes no script."""
    first = (sources.lists[key] for key in ("sample", "checked", "twins", "rejected") if key in sources.lists)
    wanted = dict.fromkeys(revision for each in (*first, *sources.lists.values()) for revision in each.revisions)
    held = list(wanted)[:_MOST_IN_A_FILE]
    entries = dict(zip(held, _entries(sources, held), strict=True))
    parts = []
    for key, listed in sources.lists.items():
        items = [
            tag("li", _LINK.format(f"#dialogue-{revision}", entries[revision][0]), listed.remarks.get(revision, ""))
            for revision in listed.revisions
            if revision in entries
        ]
        more = len(listed.revisions) - len(items)
        rest = tag("p", f"The Audit report page has {more:,} more.", css="ab-muted") if more else ""
        title = tag("h2", f"{listed.title} ({plural(len(listed.revisions), 'dialogue')})")
        parts.append(_TARGET.format(anchor_of(key)[1:], join([title, tag("ul", *items), rest])))
    for revision, (heading, body) in entries.items():
        parts.append(_TARGET.format(f"dialogue-{revision}", tag("p", heading) + body))
    return join(parts)


def _entries(sources: Sources, revisions: Iterable[int]) -> Iterator[tuple[Markup, Markup]]:
    """Each dialogue's heading, and its turns under what people said of it."""
    evidence = sources.evidence
    tallies = {tally.item.revision: tally for tally in evidence.tallied}
    screened = {member.revision: member for member in evidence.screened}
    for revision in revisions:
        dialogue, tally, member = sources.load(revision), tallies.get(revision), screened.get(revision)
        votes = [vote.published for vote in (tally.current if tally else ())]
        said = [remark_html(evidence.audit.design.rubric, vote) for vote in votes]
        if check := sources.spot_checks.get(dialogue.id):
            word = f" {'agrees' if check.agrees else 'disagrees'} with the automatic check. "
            said.append(tag("div", tag("b", check.person), word, check.note, css="ab-remark ab-text"))
        state = badge("Rejected by the automatic check", "bad") if member and member.rejected else Markup()
        if tally and tally.usable is not None:
            state = _verdict(tally.usable)
        heading = join([tag("b", dialogue.id), " ", state, f" {clipped(dialogue.opening, 120)} "])
        yield heading, join([*said, faulted_html(dialogue, member.faults if member else (), votes)])
