"""Playlists: the one that is shipped, and those that a team makes.

Each change touches one story, and none writes back a whole list, so two people do not lose each other's work.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from apibank.core.errors import ConflictError, InputError
from apibank.core.names import short_name
from apibank.core.phrases import numbered
from apibank.demo.catalogue import MAX_TITLE, key_of, load_story, masked, shipped_titles, titled, why_unplayable
from apibank.demo.stories import Story
from apibank.store.database import Database
from apibank.store.datasets import get_dataset
from apibank.store.dialogues import dialogue_key, load_dialogue
from apibank.store.old_versions import Kind, OldVersion, keep_deleted, list_old_versions, put_back
from apibank.store.people import Role, require


@dataclass(frozen=True)
class Playlist:
    key: int
    name: str


EXAMPLES = Playlist(0, "Examples")
"""Shipped, and not stored."""


@dataclass(frozen=True)
class Entry:
    story: Story
    obstacle: str = ""
    """Why it is skipped."""
    key: int = 0
    """The story's."""
    position: int = 0
    revision: int | None = None
    """The dialogue's when it was added."""

    @property
    def edited(self) -> bool:
        return self.revision not in (None, self.story.stored.revision)


def list_playlists(db: Database) -> list[Playlist]:
    return [EXAMPLES, *(Playlist(*row) for row in db.rows("SELECT key, name FROM playlists ORDER BY key"))]


def get_playlist(db: Database, key: int | str) -> Playlist:
    if found := next((each for each in list_playlists(db) if str(each.key) == str(key)), None):
        return found
    raise InputError("There is no such playlist. If it was deleted, a lead can bring it back on the Restore page.")


def entries(db: Database, playlist: Playlist) -> list[Entry]:
    if playlist == EXAMPLES:
        keys = (dialogue_key(db, *each) for each in shipped_titles())  # An older database lacks some datasets.
        stories = (titled(db, load_dialogue(db, key)) for key in keys if key)
        return [Entry(story, why_unplayable(story)) for story in stories]
    found = []
    sql = "SELECT story, position, revision FROM playlist_stories WHERE playlist = ? ORDER BY position"
    for row in db.rows(sql, playlist.key):
        story, obstacle = load_story(db, row["story"])
        found.append(Entry(story, obstacle or _why_retired(db, story), *row))
    return found


def playable(db: Database, playlist: Playlist = EXAMPLES) -> list[Story]:
    return [each.story for each in entries(db, playlist) if not each.obstacle]


def create_playlist(db: Database, name: str, stories: Sequence[Story] = (), *, user: str) -> Playlist:
    require(db, user, Role.ANNOTATOR)
    with db.write():
        key = db.insert("playlists", name=_checked(db, name, stories), created_by=user, created_at=db.now())
        for story in stories:
            add_story(db, get_playlist(db, key), story, user=user)
        return get_playlist(db, key)


def rename_playlist(db: Database, seen: Playlist, name: str, *, user: str) -> Playlist:
    require(db, user, Role.ANNOTATOR)
    with db.write():
        if (now := _stored(db, seen)) != seen:
            raise ConflictError(f"Somebody has just renamed this playlist “{now.name}”. Nothing was changed.")
        _set_name(db, seen, _checked(db, name, [each.story for each in entries(db, seen)], seen))
        return get_playlist(db, seen.key)


def delete_playlist(db: Database, playlist: Playlist, *, user: str) -> OldVersion:
    """Its stories keep their titles."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        keep_deleted(db, Kind.PLAYLIST, "playlists", playlist.key, user)
        db.execute("DELETE FROM playlists WHERE key = ?", playlist.key)
        return list_old_versions(db, Kind.PLAYLIST, limit=1)[0]


def restore_playlist(db: Database, old: OldVersion, *, user: str) -> Playlist:
    """At its old address. Its name is numbered if another has taken it."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        put_back(db, old, "playlists", _free(db, old.subject))
        return get_playlist(db, old.content["key"])


def add_story(db: Database, playlist: Playlist, story: Story, *, user: str) -> None:
    """At the end."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        playlist = _stored(db, playlist)
        if obstacle := _why_retired(db, story):
            raise InputError(obstacle)
        last = db.value("SELECT coalesce(max(position), 0) FROM playlist_stories WHERE playlist = ?", playlist.key)
        _insert(db, playlist, Entry(story, "", key_of(db, story), last + 1, story.stored.revision))
        if (name := masked(db, story, playlist.name)) != playlist.name:  # Lists of names are shown without the stories.
            _set_name(db, playlist, _free(db, name))


def remove_story(db: Database, playlist: Playlist, entry: Entry, *, user: str) -> None:
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _position(db, playlist, entry)
        db.execute("DELETE FROM playlist_stories WHERE playlist = ? AND story = ?", playlist.key, entry.key)


def return_story(db: Database, playlist: Playlist, entry: Entry, *, user: str) -> None:
    """Undoes `remove_story`."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _insert(db, _stored(db, playlist), entry)


def move_story(db: Database, playlist: Playlist, entry: Entry, before: Entry, *, user: str) -> None:
    """Puts it in front of the other, unless it is earlier already."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        if _position(db, playlist, entry) > (position := _position(db, playlist, before)):
            _make_room(db, playlist, position)
            sql = "UPDATE playlist_stories SET position = ? WHERE playlist = ? AND story = ?"
            db.execute(sql, position, playlist.key, entry.key)


def _why_retired(db: Database, story: Story) -> str:
    dataset = get_dataset(db, story.stored.dataset)
    return f"The dataset {dataset.name} is archived." if dataset.archived else ""


def _stored(db: Database, playlist: Playlist) -> Playlist:
    if playlist == EXAMPLES:
        raise InputError("The examples cannot be changed. Make a playlist of your own.")
    return get_playlist(db, playlist.key)


def _position(db: Database, playlist: Playlist, entry: Entry) -> int:
    sql = "SELECT position FROM playlist_stories WHERE playlist = ? AND story = ?"
    position: int | None = db.value(sql, _stored(db, playlist).key, entry.key)
    if position is None:
        raise ConflictError(f"Somebody has just removed “{entry.story.title}” from this playlist.")
    return position


def _insert(db: Database, playlist: Playlist, entry: Entry) -> None:
    if db.value("SELECT 1 FROM playlist_stories WHERE playlist = ? AND story = ?", playlist.key, entry.key):
        raise ConflictError(f"This story is in “{playlist.name}” already.")
    _make_room(db, playlist, entry.position)
    row = {"story": entry.key, "position": entry.position, "revision": entry.revision}
    db.insert("playlist_stories", playlist=playlist.key, **row)


def _make_room(db: Database, playlist: Playlist, position: int) -> None:
    sql = "UPDATE playlist_stories SET position = position + 1 WHERE playlist = ? AND position >= ?"
    db.execute(sql, playlist.key, position)


def _set_name(db: Database, playlist: Playlist, name: str) -> None:
    db.execute("UPDATE playlists SET name = ? WHERE key = ?", name, playlist.key)


def _checked(db: Database, name: str, stories: Sequence[Story], own: Playlist | None = None) -> str:
    name = short_name(name, MAX_TITLE, "the playlist a name")
    for story in stories:
        name = masked(db, story, name)
    if any(each.name.casefold() == name.casefold() for each in list_playlists(db) if each != own):
        raise InputError(f"There is already a playlist “{name}”.")
    return name


def _free(db: Database, name: str) -> str:
    taken = {each.name.casefold() for each in list_playlists(db)}
    return next(each for each in numbered(name) if each.casefold() not in taken)
