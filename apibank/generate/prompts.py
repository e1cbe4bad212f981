"""The agents' prompts: text files in data/prompts/generator/, or a person's edited copies."""

import re
from collections.abc import Mapping
from pathlib import Path
from string import Template

from apibank.core.errors import InputError, unknown
from apibank.core.paths import DATA
from apibank.formats.files import InputFile

_BUILT_IN = DATA / "prompts" / "generator"
_LEVEL_LINE = re.compile(r"^[ \t]*([123]):[ \t]*(\S.*)", re.MULTILINE)

PLACEHOLDERS: dict[str, tuple[str, ...]] = {
    "areas": (),
    "levels": (),
    "domains": ("area", "taken"),
    "apis": ("domain", "examples"),
    "query": ("now", "domain", "apis", "level"),
    "dialogue": ("now", "apis", "query", "level"),
    "tester": ("now", "apis", "dialogue", "level"),
    "single": ("now", "area", "examples", "level"),
    "grounded-query": ("now", "apis", "records", "focus", "level"),
    "grounded-step": ("now", "apis", "dialogue"),
}


def read_prompts(folder: Path | None = None) -> dict[str, str]:
    """The built-in prompts, each replaced by the file of its name in `folder`."""
    own = sorted(folder.glob("*.txt")) if folder else []
    if folder and not own:
        raise InputError(f"{folder} holds no .txt files. `apibank generator-prompts FOLDER` writes a set to edit.")
    prompts = {}
    for path in [*_BUILT_IN.glob("*.txt"), *own]:
        if path.stem not in PLACEHOLDERS:
            raise unknown("prompt", path.stem, PLACEHOLDERS)
        prompts[path.stem] = InputFile(str(path), path.read_bytes()).text().replace("\r\n", "\n").strip()
    return prompts


def copy_prompts(folder: Path) -> list[Path]:
    """Writes those that the folder lacks, and returns them."""
    folder.mkdir(parents=True, exist_ok=True)
    lacking = {folder / f"{name}.txt": text for name, text in read_prompts().items()}
    lacking = {path: text for path, text in sorted(lacking.items()) if not path.exists()}
    for path, text in lacking.items():
        path.write_text(f"{text}\n", encoding="utf-8")
    return list(lacking)


def check_prompts(prompts: Mapping[str, str]) -> None:
    for name, text in prompts.items():
        if not text.strip():
            raise InputError(f"The prompt {name} is empty.")
        if strange := [each for each in Template(text).get_identifiers() if each not in PLACEHOLDERS[name]]:
            allowed = ", ".join(f"${each}" for each in PLACEHOLDERS[name]) or "none"
            raise InputError(f"The prompt {name} has no placeholder ${strange[0]}. It takes: {allowed}.")
    if len(level_descriptions(prompts)) < 3:
        raise InputError("The prompt levels needs three lines, starting with 1:, 2: and 3:.")


def level_descriptions(prompts: Mapping[str, str]) -> dict[int, str]:
    return {int(level): text for level, text in _LEVEL_LINE.findall(prompts["levels"])}
