"""When a value is the gold's: exactly, by BFCL's allowed values, or but for its format."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from apibank.core.calls.call import Unquoted
from apibank.core.records import OPTIONAL
from apibank.core.text.spans import normal_form
from apibank.judge.arguments import identical, untyped

Same = Callable[[Any, Any], bool]
"""Compares a gold value with a given one. The gold's is neither a list nor a dict."""

_IGNORED_BY_BFCL = re.compile(r"[ ,./_*^-]")


def same_spelling(gold: Any, given: Any) -> bool:
    """Quotes aside, since IBM's files have none: 5 is '5'. Equal numbers are the same, so 5 is 5.0, but not '5.0'."""
    if isinstance(gold, str) == isinstance(given, str):
        return identical(gold, given)
    text, other = (gold, given) if isinstance(gold, str) else (given, gold)
    return not isinstance(other, list | dict) and text in (str(other), json.dumps(other))


def same_to_bfcl(gold: Any, given: Any) -> bool:
    """Types count. In text, letter case, spaces and `,./-_*^` do not."""
    if isinstance(gold, str) and isinstance(given, str):
        return _as_bfcl_reads(gold) == _as_bfcl_reads(given)
    return identical(gold, given) or (gold == OPTIONAL and given == [])


def same_but_for_format(gold: Any, given: Any) -> bool:
    if isinstance(given, list):
        return len(given) == 1 and same_but_for_format(gold, given[0])
    return not isinstance(given, dict) and normal_form(str(gold)) == normal_form(str(given))


def equals(gold: Any, given: Any, same: Same) -> bool:
    """Lists item by item, and dicts key by key."""
    given = _typed_like(gold, given)
    if isinstance(gold, list):
        return _item_by_item(gold, given, lambda one, other: equals(one, other, same))
    if isinstance(gold, dict):
        keys_agree = isinstance(given, dict) and gold.keys() == given.keys()
        return keys_agree and all(equals(value, given[key], same) for key, value in gold.items())
    return same(gold, given)


def is_allowed(options: Sequence[Any], given: Any, same: Same) -> bool:
    """By BFCL's list of allowed values, in which each key of a dict has such a list of its own."""
    return any(_fits(option, _typed_like(option, given), same) for option in options)


def _fits(option: Any, given: Any, same: Same) -> bool:
    if isinstance(option, list):
        return _item_by_item(option, given, lambda one, other: _fits(one, other, same))
    if not isinstance(option, dict):
        return same(option, given)
    if not isinstance(given, dict) or given.keys() - option.keys():
        return False
    # Further down, BFCL sometimes gives a value itself in place of a list of them.
    lists = {key: [*each, each] if isinstance(each, list) else [each] for key, each in option.items()}
    return all(is_allowed(each, given[key], same) if key in given else OPTIONAL in each for key, each in lists.items())


def _item_by_item(gold: list[Any], given: Any, same: Same) -> bool:
    return isinstance(given, list) and len(gold) == len(given) and all(map(same, gold, given))


def _typed_like(gold: Any, given: Any) -> Any:
    return untyped(given) if isinstance(given, Unquoted) and not isinstance(gold, str) else given


def _as_bfcl_reads(text: str) -> str:
    return _IGNORED_BY_BFCL.sub("", text).lower().replace("'", '"')
