"""A connection from what is typed on the command line. Pages must not use this: a command is run."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from apibank.connect.sources import is_secret_name
from apibank.core.errors import InputError
from apibank.core.tools import SECRET_ROLES, role_by_name
from apibank.env.services.service import SANDBOX, Connection, Credential

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_URL_PASSWORD = re.compile(r"://[^/@:\s]*:[^/@$\s]+@")
_HEADER = re.compile(r"[\w.\[\]-]+", re.ASCII)


def http_credentials(bearer: str | None, headers: Sequence[str], queries: Sequence[str]) -> tuple[Credential, ...]:
    """Of `--api-key-env`, `--header-env` and `--query-env`."""
    found = [Credential(variable=_set_variable("--api-key-env", bearer), location="bearer")] if bearer else []
    for location, pairs in (("header", headers), ("query", queries)):
        for name, equals, variable in (each.partition("=") for each in pairs):
            if not (equals and _HEADER.fullmatch(name)):
                raise InputError(f"Write --{location}-env as NAME=VARIABLE, such as X-Api-Key=SHOP_KEY.")
            fields = {"variable": _set_variable(f"--{location}-env", variable), "location": location, "name": name}
            found.append(Credential.model_validate(fields))
    return tuple(found)


def with_command(connection: Connection, command: str, env: Sequence[str], seed: Path | None) -> Connection:
    """Each of `env` is the name of a credential's variable, or `NAME=VALUE` for a setting."""
    try:
        words = (
            [word.strip('"') for word in shlex.split(command, posix=False)] if os.name == "nt" else shlex.split(command)
        )
    except ValueError as error:
        raise InputError(f"The command cannot be read: {str(error).lower()}.") from None
    if not words or not (program := shutil.which(os.path.expanduser(words[0]))):  # noqa: PTH111
        hint = " It runs with no shell, so give variables with --env." if words and "=" in words[0] else ""
        raise InputError(f"There is no program {''.join(words[:1]).partition('=')[0][:80]!r} here.{hint}")
    if seed and not seed.is_dir():
        raise InputError(f"The seed {seed} is not a folder.")
    settings = dict(each.split("=", 1) for each in env if "=" in each)
    if secret := next(filter(is_secret_name, settings), None):
        raise InputError(f"A value given to --env is stored. Set {secret} in your shell, and write --env {secret}.")
    if not all(map(_VARIABLE.fullmatch, settings)):
        raise InputError("Write --env as NAME, or as NAME=VALUE.")
    passed = [_set_variable("--env", each) for each in env if "=" not in each]
    _refuse_secrets([*words, *settings.values()], passed)
    arguments, seed = words[1:], seed and seed.resolve()
    if connection.disposable:
        arguments = [_in_a_copy(each, seed) for each in arguments]
        settings = {name: _in_a_copy(value, seed) for name, value in settings.items()}
    return connection.replace(
        command=(str(Path(program).absolute()), *arguments),  # The app may be started with another PATH.
        folder=None if connection.disposable else str(Path.cwd()),
        variables=settings,
        credentials=tuple(Credential(variable=each, location="environment") for each in passed),
        seed=seed and str(seed),
    )


def _refuse_secrets(words: Sequence[str], passed: Sequence[str]) -> None:
    options = (each.lstrip("-").partition("=")[0] for each in words if each.startswith("--"))
    named = any(role_by_name(each) in SECRET_ROLES and not each.endswith(("file", "path", "env")) for each in options)
    if named or any(_URL_PASSWORD.search(word) or word in map(os.environ.get, passed) for word in words):
        raise InputError(
            "The command is stored, so it cannot hold a key or a password. Put that in a variable, and name it with "
            "--env. For a server that needs it as an argument, let a shell fill it in: sh -c 'server --token $KEY'."
        )


def _in_a_copy(argument: str, seed: Path | None) -> str:
    """The command starts in the copy. A path into the seed must lead there, and a script must still be found."""
    option, value = argument.split("=", 1) if re.match(r"-[\w-]+=", argument) else ("", argument)
    if not value or value.startswith("-") or len(value) > 255:
        return argument
    path, is_path = Path(value).resolve(), "/" in value or os.sep in value or Path(value).exists()
    if seed and is_path and path.is_relative_to(seed):
        value = Path(SANDBOX, path.relative_to(seed)).as_posix()
    elif path.is_file() and not (seed and (seed / value).exists()):
        value = str(Path(value).absolute())
    return f"{option}={value}" if option else value


def _set_variable(option: str, name: str) -> str:
    """No message repeats the name, since it may be the key itself."""
    if not (_VARIABLE.fullmatch(name) and os.environ.get(name, "").strip()):
        raise InputError(f"{option} takes the name of a variable that holds the key, and that one is not set.")
    return name
