"""The formats of dialogues, and telling from a file's content which it is in."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from apibank import formats
from apibank.core.errors import InputError, unknown
from apibank.core.progress import Progress, silent
from apibank.formats import api_bank
from apibank.formats.dialogue_files import Contents, Format, JsonFile
from apibank.formats.files import InputFile

_SHEETS = (".csv", ".tsv", ".xlsx")


@cache
def all_formats() -> dict[str, Format]:
    modules = (import_module(f"{formats.__name__}.{each.name}") for each in iter_modules(formats.__path__))
    found = [module.FORMAT for module in modules if hasattr(module, "FORMAT")]
    # Whole conversations are recognised first: one that was converted from a corpus may still have that one's fields.
    return {each.name: each for each in sorted(found, key=lambda each: each.write is None)}


def writable_formats() -> dict[str, Format]:
    return {name: each for name, each in all_formats().items() if each.write}


def writable_format(name: str) -> Format:
    if name.lower() not in writable_formats():
        raise unknown("format", name, writable_formats())
    return writable_formats()[name.lower()]


def read_dialogues(files: Sequence[InputFile], progress: Progress = silent) -> Contents:
    """The dialogues in files of any formats. Other files that were merely in a folder are passed over."""
    contents = Contents()
    by_format: dict[str, list[JsonFile]] = {}
    for done, file in enumerate(files):
        progress("Reading", done, len(files))
        is_sheet = file.name.lower().endswith(_SHEETS)
        parsed = JsonFile(file, [] if is_sheet else file.json_rows())
        if detected := _detect(parsed):
            by_format.setdefault(detected.name, []).append(parsed)
            contents.formats[detected.title] += 1
        elif file.found or (len(files) > 1 and not parsed.rows):
            contents.skipped.append(file.name)
        else:
            raise _not_dialogues(file.name, "is empty" if not parsed.rows and not is_sheet else "holds no dialogues")
    if not by_format:
        raise _not_dialogues(" and ".join(contents.skipped[:2]) or "Nothing", "and the other files hold no dialogues")
    for name, its_files in by_format.items():
        all_formats()[name].read(its_files, contents)
    if contents.unreadable and not contents.dialogues and not contents.results:
        raise InputError(f"No row can be read. {contents.unreadable[0]}.")
    return contents


def _detect(file: JsonFile) -> Format | None:
    if not file.rows:  # One of the released dialogues is an empty file.
        return api_bank.FORMAT if api_bank.folder_level(file.file) and file.file.name.endswith(".jsonl") else None
    rows = (row.value for row in file.rows if isinstance(row.value, dict))
    return next((each for row in rows for each in all_formats().values() if each.recognises(row)), None)


def _not_dialogues(name: str, cause: str) -> InputError:
    titles = "; ".join(each.title for each in all_formats().values())
    return InputError(f"{name} {cause}. These formats can be imported: {titles}.")
