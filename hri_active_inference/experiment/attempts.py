"""Which attempts at a study's sessions count. The bags alone say, so a restart loses nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hri_active_inference.errors import HriError

from .protocol import SessionPlan

ABORTED = "ABORTED"  # a file in the folder of a bag that does not count; its text is the reason


def set_aside(bag: Path, reason: str | None) -> None:
    """Mark a bag as one that `evaluate` must leave out; None lets it count."""
    try:
        if reason is None:
            (bag / ABORTED).unlink(missing_ok=True)
        else:
            (bag / ABORTED).write_text(reason + "\n", encoding="utf-8")
    except OSError as error:
        raise HriError(f"{bag / ABORTED}: cannot be changed: {error.strerror}") from None


class Attempts:
    def __init__(self, folder: Path, sessions: Sequence[SessionPlan]) -> None:
        self._folder, self._sessions = folder, sessions

    def bag(self, plan: SessionPlan) -> Path:
        return self._folder / plan.name

    def named(self, stem: str) -> SessionPlan | None:
        return next((plan for plan in self._sessions if plan.stem == stem), None)

    def upcoming(self, only: str = "") -> SessionPlan:
        """A new attempt at the first session, of this pair or name, that has none that counts."""
        chosen = [plan for plan in self._sessions if only in ("", plan.pair, plan.stem)]
        if not chosen:
            raise HriError(f"run_only is '{only}', but the roster has no such pair or session")
        for plan in chosen:
            if not self.counted(plan):
                return self.new_attempt(plan)
        raise HriError(f"every session of {only or 'the roster'} is finished")

    def new_attempt(self, plan: SessionPlan) -> SessionPlan:
        return replace(plan, attempt=1 + max(self._made(plan), default=0))

    def counted(self, plan: SessionPlan) -> list[Path]:
        return [bag for bag in self._made(plan).values() if not (bag / ABORTED).exists()]

    def _made(self, plan: SessionPlan) -> dict[int, Path]:
        """By attempt. Someone may have deleted an earlier one."""
        pattern = re.compile(rf"{re.escape(plan.stem)}(?:_take(\d+))?")
        matches = (pattern.fullmatch(bag.name) for bag in self._folder.glob(f"{plan.stem}*"))
        return {int(found[1] or 1): self._folder / found[0] for found in matches if found}
