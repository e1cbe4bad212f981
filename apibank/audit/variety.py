"""How varied an audited population is: its domains, its APIs and its near-duplicates."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from apibank.audit.audits import Audit, audit_with_key, screened_members
from apibank.audit.dialogue_lists import DialogueList
from apibank.audit.domains import domain_of
from apibank.audit.sampling import Population, shuffled
from apibank.audit.votes import items_of
from apibank.core.records import SEARCHER
from apibank.core.statistics import Spread
from apibank.core.text.likeness import UserWords, plain_name
from apibank.core.text.twins import find_twins
from apibank.store.database import Database
from apibank.store.dialogues import count_dialogues, load_revision
from apibank.store.populations import members_of

_MOST_READ = 2000
_COMMONEST = 10


@dataclass(frozen=True)
class Variety:
    dialogues: int
    """Those that were read: the population, or a random part of it."""
    domains: Spread
    """Broad ones, guessed from the words."""
    recorded_domains: Spread
    """As `meta.domain` gives them."""
    apis: Spread
    near_duplicates: int
    """Dialogues that are nearly the same as an earlier one."""


@lru_cache(maxsize=16)
def variety_of(db: Database, audit_key: int) -> tuple[Variety, dict[str, DialogueList]]:
    """With the dialogues behind each count. A population never changes, so it is read once."""
    audit = audit_with_key(db, audit_key)
    known = _known_members(db, audit)
    read = sorted(known[id] for id in shuffled(known, "variety", audit.design.seed, str)[:_MOST_READ])
    domains, recorded, apis, requests = [], [], [], []
    for revision in read:
        dialogue = load_revision(db, revision)
        requests.append(UserWords.of(dialogue))
        domains.append((domain_of(dialogue), revision))
        apis += [(call.name, revision) for _, call in dialogue.calls() if call.name not in ("", SEARCHER)]
        if isinstance(named := dialogue.meta.get("domain"), str) and named.strip():
            recorded.append((named.strip(), revision))
    twins = {known[pair.a]: f"Nearly the same as {pair.b}." for pair in find_twins(requests, None)[0]}
    lists = {
        "read": DialogueList("Read for variety", read),
        "twins": DialogueList("Near-duplicates of an earlier dialogue", sorted(twins), twins),
    }
    spreads = []
    for kind, title, pairs in (("domain", "About", domains), ("recorded", "In", recorded), ("api", "Calling", apis)):
        groups = _grouped(pairs)
        commonest = sorted(groups, key=lambda name: -len(groups[name]))[:_COMMONEST]
        lists |= {f"{kind}:{name}": DialogueList(f"{title}: {name}", groups[name]) for name in commonest}
        spreads.append(Spread(len(groups), {name: len(groups[name]) for name in commonest}))
    by_words, by_meta, by_calls = spreads
    return Variety(len(read), by_words, by_meta, by_calls, len(twins)), lists


def _grouped(pairs: Iterable[tuple[str, int]]) -> Mapping[str, list[int]]:
    """The revisions under each name, by its first spelling."""
    spellings, groups = dict[str, str](), defaultdict[str, set[int]](set)
    for name, revision in pairs:
        groups[spellings.setdefault(plain_name(name), name)].add(revision)
    return {name: sorted(revisions) for name, revisions in groups.items()}


def _known_members(db: Database, audit: Audit) -> dict[str, int]:
    """Revisions by id. A plain audit lists only its items, which must do once its dataset has changed."""
    design = audit.design
    if design.assisted:
        return {each.id: each.revision for each in screened_members(db, audit)}
    is_as_large = count_dialogues(db, design.dataset, design.statuses) == audit.population.size
    members = members_of(db, design.dataset, design.statuses, None) if is_as_large else []
    unchanged = Population.of(members).hash == audit.population.hash
    return {each.id: each.revision for each in (members if unchanged else items_of(db, audit))}
