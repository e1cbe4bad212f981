"""The list of datasets, and each one's settings."""

from collections import Counter
from dataclasses import dataclass, field

from apibank.core.briefing import AS_RELEASED, Briefing, checked_prompt
from apibank.core.errors import InputError, unknown
from apibank.core.names import check_plain_name
from apibank.core.records import Record, Status
from apibank.env.world import World
from apibank.formats.dialogue_files import DatasetSettings
from apibank.store.database import RELEASE_ADVICE, Database, stored_time
from apibank.store.old_versions import Kind, keep_replaced, list_old_versions
from apibank.store.people import Role, require
from apibank.store.worlds import load_world

_SELECT = "SELECT d.*, r.hash FROM datasets d LEFT JOIN releases r USING (name)"
MAX_APPROVALS = 10
OFFICIAL = "official"
CORRECTED = "official-corrected"
BENCHMARKS = (OFFICIAL, CORRECTED)
"""The same cases, as released and with our errata."""
OFFICIAL_TRAIN = "official-train"
"""The dataset, and the start of each one's name, that holds part of what the paper's generator wrote."""


class Dataset(Record):
    name: str
    world: str | None
    """Without one, its dialogues carry their own API schemas and do not execute."""
    description: str
    approvals_needed: int
    archived: bool
    created_by: str
    created_at: str
    system_prompt: str
    """For each dialogue that does not open with a system turn of its own."""
    offers_all_tools: bool
    """Whether a model sees the whole toolkit, or only the tools that the gold calls."""
    hash: str | None = None
    """Of its content, if it is a release."""

    @property
    def is_release(self) -> bool:
        return self.hash is not None

    @property
    def why_read_only(self) -> str | None:
        if self.is_release:
            return f"{self.name} is a release. {RELEASE_ADVICE}"
        if self.archived:
            return f"The dataset {self.name} is archived. A lead can restore it on the Data page."
        return None

    @property
    def briefing(self) -> Briefing:
        return Briefing(system_prompt=self.system_prompt, offers_all_tools=self.offers_all_tools)


@dataclass(frozen=True)
class EarlierBriefing:
    key: int
    replaced_by: str
    replaced_at: str
    briefing: Briefing


@dataclass
class DatasetSize:
    dialogues: int = 0
    calls: int = 0
    by_status: Counter[Status] = field(default_factory=Counter)


def is_benchmark(name: str) -> bool:
    """Whether it is the paper's own test data, or a release of that. Elsewhere, the paper's evaluator is noise."""
    return name.partition("@")[0] in BENCHMARKS


def check_name(name: str) -> None:
    check_plain_name(name, "a dataset", advice=" Only `apibank release` makes a name with @." * ("@" in name))


def create_dataset(
    db: Database, name: str, *, world: str | None, description: str = "", briefing: Briefing = AS_RELEASED, user: str
) -> Dataset:
    require(db, user, Role.ANNOTATOR)
    name = name.strip()
    check_name(name)
    with db.write():
        if find_dataset(db, name):
            raise InputError(f"There is already a dataset {name!r}.")
        if world is not None and load_world(db, world).service:  # A team's own assistant always sees all of its tools.
            briefing = briefing.replace(offers_all_tools=True)
        settings = DatasetSettings(name=name, description=description, created_by=user, created_at=db.clock())
        store_dataset(db, settings.replace(**dict(briefing)), world)
    return get_dataset(db, name)


def store_dataset(db: Database, settings: DatasetSettings, world: str | None) -> None:
    """Checks nothing, so it also serves for a release."""
    columns = settings.model_dump(exclude={"hash"}) | {"created_at": stored_time(settings.created_at)}
    db.insert("datasets", **columns, world=world)


def find_dataset(db: Database, name: str) -> Dataset | None:
    row = db.row(f"{_SELECT} WHERE name = ?", name)
    return Dataset(**row) if row else None


def get_dataset(db: Database, name: str) -> Dataset:
    if dataset := find_dataset(db, name):
        return dataset
    if name in (*BENCHMARKS, OFFICIAL_TRAIN):
        raise InputError(f"The dataset {name!r} is not here yet. Get it with `apibank download`.")
    known = list_datasets(db, with_releases=True)
    if "@" in name:
        raise unknown("release", name, (each.name for each in known if each.is_release))
    raise unknown("dataset", name, (each.name for each in known))


def list_datasets(db: Database, *, with_archived: bool = False, with_releases: bool = False) -> list[Dataset]:
    """Releases can only be read, so a list of places to write in goes without them."""
    sql = f"{_SELECT} WHERE (? OR NOT archived) AND (? OR hash IS NULL) ORDER BY d.rowid"
    rows = db.rows(sql, with_archived, with_releases)
    return [Dataset(**row) for row in rows]


def dataset_world(db: Database, name: str) -> World | None:
    world = get_dataset(db, name).world
    return None if world is None else load_world(db, world)


def dataset_sizes(db: Database) -> dict[str, DatasetSize]:
    with db.snapshot():
        sizes = {name: DatasetSize() for name in db.column("SELECT name FROM datasets")}
        counts = db.rows("SELECT dataset, status, count(*), sum(calls) FROM dialogues GROUP BY dataset, status")
    for dataset, status, dialogues, calls in counts:
        sizes[dataset].dialogues += dialogues
        sizes[dataset].calls += calls
        sizes[dataset].by_status[Status(status)] = dialogues
    return sizes


def set_up_dataset(
    db: Database,
    name: str,
    *,
    world: str | None,
    description: str = "",
    approvals_needed: int = 1,
    briefing: Briefing = AS_RELEASED,
    user: str,
) -> Dataset:
    require(db, user, Role.LEAD)
    with db.write():
        name = create_dataset(db, name, world=world, description=description.strip(), briefing=briefing, user=user).name
        set_approvals_needed(db, name, approvals_needed)
    return get_dataset(db, name)


def restore_dataset(db: Database, name: str, settings: DatasetSettings, world: str | None, user: str) -> None:
    require(db, user, Role.LEAD)
    create_dataset(db, name, world=world, description=settings.description, briefing=settings.briefing, user=user)
    db.execute(
        "UPDATE datasets SET approvals_needed = ?, archived = ?, created_by = ?, created_at = ? WHERE name = ?",
        *(settings.approvals_needed, settings.archived, settings.created_by, stored_time(settings.created_at), name),
    )


def set_briefing(db: Database, name: str, briefing: Briefing, *, user: str) -> None:
    """What it replaces is kept, to be brought back. Runs keep the prompt and the tools with which they began."""
    require(db, user, Role.LEAD)
    prompt = checked_prompt(briefing.system_prompt, "The prompt") if briefing.system_prompt.strip() else ""
    briefing = briefing.replace(system_prompt=prompt)
    with db.write():
        keep_replaced(db, Kind.BRIEFING, name, dict(get_dataset(db, name).briefing), dict(briefing), user)
        sql = "UPDATE datasets SET system_prompt = ?, offers_all_tools = ? WHERE name = ?"
        db.execute(sql, briefing.system_prompt, briefing.offers_all_tools, name)


def earlier_briefings(db: Database, name: str) -> list[EarlierBriefing]:
    """The latest first."""
    kept = (old for old in list_old_versions(db, Kind.BRIEFING) if old.subject == name)
    return [EarlierBriefing(old.key, old.person, old.at, Briefing(**old.content)) for old in kept]


def set_approvals_needed(db: Database, name: str, approvals: int) -> None:
    if not 1 <= approvals <= MAX_APPROVALS:
        raise InputError(f"A dataset needs 1 to {MAX_APPROVALS} approvals for each dialogue.")
    db.execute("UPDATE datasets SET approvals_needed = ? WHERE name = ?", approvals, get_dataset(db, name).name)


def describe_dataset(db: Database, name: str, description: str) -> None:
    db.execute("UPDATE datasets SET description = ? WHERE name = ?", description, name)


def set_archived(db: Database, name: str, archived: bool, *, user: str) -> None:
    """An archived dataset is left out of lists and takes no imports. Nothing in it is deleted."""
    require(db, user, Role.LEAD)
    with db.write():
        get_dataset(db, name)
        db.execute("UPDATE datasets SET archived = ? WHERE name = ?", archived, name)
