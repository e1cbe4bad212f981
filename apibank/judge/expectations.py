"""What one gold call asks of the model's: which values are right for each parameter, and which may be left out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.records import OPTIONAL, ApiSchema, RecordedCall
from apibank.judge.arguments import Comparison, compare_by_schema, difference, schema_properties, shown, with_names
from apibank.judge.synonyms import are_near_synonyms
from apibank.judge.values import Same, equals, is_allowed, same_but_for_format, same_spelling, same_to_bfcl


@dataclass(frozen=True, eq=False)
class Expectation:
    recorded: RecordedCall
    schema: ApiSchema | None

    @cached_property
    def gold(self) -> RecordedCall:
        """With every value under a name."""
        if not self.recorded.positional:
            return self.recorded
        return self.recorded.replace(arguments=named(self.recorded.call, self.schema).arguments, positional=())

    @cached_property
    def parameters(self) -> list[str]:
        return list({**self.gold.arguments, **self.gold.allowed})

    def is_optional(self, name: str) -> bool:
        """A few of BFCL's lists are empty. No value is right there, so leaving it out is."""
        return name in self.gold.allowed and OPTIONAL in (self.gold.allowed[name] or [OPTIONAL])

    def is_exact(self, name: str, value: Any) -> bool:
        return self._matches(name, value, same_spelling)

    def is_near(self, name: str, value: Any) -> bool:
        """Whether it is right but for its format. Whatever a verdict passes is."""
        if self.is_exact(name, value) or self._matches(name, value, same_but_for_format):
            return True
        return name not in self.compare({name: value}).wrong

    def compare(self, given: dict[str, Any]) -> Comparison:
        gold = self.gold
        if not gold.allowed:
            return compare_by_schema(self.schema, gold.arguments, given)
        comparison = Comparison()
        for name in dict.fromkeys([*self.parameters, *given]):
            if not (self._matches(name, given[name], same_to_bfcl) if name in given else self.is_optional(name)):
                comparison.wrong[name] = self._difference(name, given.get(name))
            elif name in given and not self.is_exact(name, given[name]):
                comparison.harmless[name] = "letter case, spaces or punctuation"
        return comparison

    def near_synonyms(self, given: dict[str, Any]) -> dict[str, str]:
        """By the model's name, the gold's parameter that it left out and whose value it holds."""
        found: dict[str, str] = {}
        for theirs in (name for name in given if name not in self.parameters):
            for ours in self.parameters:
                free = ours not in given and ours not in found.values() and theirs not in found
                if free and are_near_synonyms(theirs, ours) and self.is_near(ours, given[theirs]):
                    found[theirs] = ours
        return found

    def _matches(self, name: str, value: Any, same: Same) -> bool:
        arguments = self.gold.arguments
        if name in arguments and equals(arguments[name], value, same):
            return True
        return is_allowed(self.gold.allowed.get(name, ()), value, same)

    def _difference(self, name: str, value: Any) -> str:
        options = [None if each == OPTIONAL else each for each in self.gold.allowed.get(name, ())]
        if len(options) < 2:
            return difference(self.gold.arguments.get(name), value)
        return f"expected {' or '.join(map(shown, options))}, got {shown(value)}"


def named(call: Call, schema: ApiSchema | None) -> Call:
    """Positional values under the schema's names for them, or else as #1, #2 and so on."""
    call = with_names(call, list(schema_properties(schema)))
    return with_names(call, [f"#{place}" for place in range(1, len(call.positional) + 1)])
