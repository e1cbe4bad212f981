"""The formats of dialogues, and telling from a file's content which it is in."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from apibank import formats
from apibank.core.errors import InputError, unknown
from apibank.core.progress import Progress, silent
from apibank.formats import api_bank, api_bank_training
from apibank.formats.dialogue_files import Contents, Format, JsonFile, LeftOut
from apibank.formats.files import InputFile, JsonRow
from apibank.formats.rows import data_rows

_SHEETS = (".csv", ".tsv", ".xlsx")
_PROMPTS = (
    "the prompts of the authors' benchmark, and not its dialogues. "
    "`apibank download`, or the Home page, gets the benchmark with its APIs' data."
)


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


def read_dialogues(files: Sequence[InputFile], progress: Progress = silent, *, with_bad_rows: bool = False) -> Contents:
    """The dialogues in files of any formats. Other files that were merely in a folder are passed over.

    Only `with_bad_rows` does it return rows that need a person's consent to be left out.
    """
    contents = Contents()
    by_format: dict[str, list[JsonFile]] = {}
    has_prompts = False
    for done, file in enumerate(files):
        progress("Reading", done, len(files))
        is_sheet = file.name.lower().endswith(_SHEETS)
        rows = [] if is_sheet else list(data_rows(file))
        parsed = JsonFile(file, [row for row in rows if not row.fault])
        detected = _detect(parsed)
        _note_faults(rows, contents, stop=detected is None or detected.needs_every_line)
        if detected:
            by_format.setdefault(detected.name, []).append(parsed)
            contents.formats[detected.title] += 1
            continue
        is_prompts = any(api_bank_training.is_test_prompt(row.value) for row in rows[:1])
        has_prompts |= is_prompts
        if file.found or (len(files) > 1 and not rows):
            contents.skipped.append(file.name)
        elif is_prompts:
            raise InputError(f"{file.name} holds {_PROMPTS}")
        else:
            raise _not_dialogues(file.name, "is empty" if not rows and not is_sheet else "holds no dialogues")
    if not by_format and has_prompts:
        raise InputError(f"These files hold {_PROMPTS}")
    if not by_format:
        raise _not_dialogues(" and ".join(contents.skipped[:2]) or "Nothing", "and the other files hold no dialogues")
    for name, its_files in by_format.items():
        all_formats()[name].read(its_files, contents)
    contents.unreadable.sort(key=lambda row: re.sub(r"\d+", lambda digits: digits[0].zfill(12), row.where))
    if contents.unreadable and not contents.dialogues and not contents.results:
        raise InputError(f"No row can be read. {contents.unreadable[0]}.")
    if contents.not_kept and not contents.dialogues:  # A log without samples, or a trace without messages.
        raise _not_dialogues(files[0].name, "holds no dialogues")
    if not with_bad_rows:
        contents.refuse_bad_rows()
    return contents


def _note_faults(rows: Sequence[JsonRow], contents: Contents, *, stop: bool) -> None:
    for row in rows:
        if row.fault and stop:
            raise InputError(f"{row.where}: {row.fault}.")
        if row.fault:
            contents.unreadable.append(LeftOut(row.where, row.fault, row.value, needs_consent=True))
        elif row.not_finite:
            contents.not_kept["NaN or Infinity as a number, which becomes text"] += 1


def _detect(file: JsonFile) -> Format | None:
    if not file.rows:  # One of the released dialogues is an empty file.
        return api_bank.FORMAT if api_bank.folder_level(file.file) and file.file.name.endswith(".jsonl") else None
    rows = (row.value for row in file.rows if isinstance(row.value, dict))
    return next((each for row in rows for each in all_formats().values() if each.recognises(row)), None)


def _not_dialogues(name: str, cause: str) -> InputError:
    titles = "; ".join(each.title for each in all_formats().values())
    return InputError(f"{name} {cause}. These formats can be imported: {titles}.")
