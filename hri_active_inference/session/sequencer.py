"""Puts a replay's inputs, which travel on separate topics, back in stamp order."""

from bisect import insort

from hri_active_inference.errors import HriError
from hri_active_inference.values import Input

from .session import stamp_order


class Sequencer:
    def __init__(self) -> None:
        self._waiting: list[Input] = []
        self._released_ns = -1

    def add(self, value: Input) -> None:
        if value.stamp_ns <= self._released_ns:
            raise HriError(f"a {type(value).__name__} arrived after its time had been passed")
        insort(self._waiting, value, key=stamp_order)

    def release(self, until_ns: int) -> list[Input]:
        self._released_ns = max(self._released_ns, until_ns)
        due = [value for value in self._waiting if value.stamp_ns <= until_ns]
        del self._waiting[: len(due)]
        return due
