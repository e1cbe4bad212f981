"""The budget cap. Each request reserves the most that it could use, so that concurrent ones cannot overshoot."""

import threading
from collections.abc import Callable

from apibank.generator.recipe import Quota
from apibank.llm.answers import Completion, Usage


class BudgetSpentError(Exception):
    """What is left might not pay for another request."""


class Budget:
    def __init__(self, quota: Quota, spent: Usage) -> None:
        self._quota, self._spent = quota, spent
        self._reserved: list[Usage] = []
        self._changed = threading.Condition()
        self.spent_out = False

    def pay_for(self, most: Usage, request: Callable[[], Completion]) -> Completion:
        with self._changed:
            while not self._quota.allows(sum(self._reserved, self._spent + most)):
                if not self._reserved:
                    self.spent_out = True
                    raise BudgetSpentError
                self._changed.wait()
            self._reserved.append(most)
        used = Usage()
        try:
            completion = request()
            used = completion.usage
            return completion
        finally:
            with self._changed:
                self._reserved.remove(most)
                self._spent += used
                self._changed.notify_all()
