"""Which attempts at a study's sessions count. The bags alone say, so a restart loses nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hri_active_inference.errors import HriError

from .protocol import SessionPlan

ABORTED = "ABORTED"  # a file in the folder of a bag that does not count; its text is the reason
_BAG_NAME = re.compile(r"(.+?)(?:_take(\d+))?")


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
        self.folder, self._sessions = folder, sessions
        self.seats = {seat for plan in sessions for seat in plan.by_seat()}  # that anyone sits in

    def bag(self, plan: SessionPlan) -> Path:
        return self.folder / plan.name

    def named(self, stem: str) -> SessionPlan | None:
        return next((plan for plan in self._sessions if plan.stem == stem), None)

    def progress(self) -> Iterator[tuple[SessionPlan, int, bool]]:
        """Each session, how many attempts it has had, and whether one of them counts."""
        made = self._made()
        for plan in self._sessions:
            bags = made[plan.stem]
            yield plan, max(bags, default=0), any(map(_counts, bags.values()))

    def upcoming(self, only: str = "") -> SessionPlan:
        """A new attempt at the first session, of this pair or name, that has none that counts."""
        chosen = [row for row in self.progress() if only in ("", row[0].pair, row[0].stem)]
        if not chosen:
            raise HriError(f"run_only is '{only}', but the roster has no such pair or session")
        for plan, attempts, is_done in chosen:
            if not is_done:
                return replace(plan, attempt=attempts + 1)
        raise HriError(f"every session of {only or 'the roster'} is finished")

    def new_attempt(self, plan: SessionPlan) -> SessionPlan:
        return replace(plan, attempt=1 + max(self._made()[plan.stem], default=0))

    def counted(self, plan: SessionPlan) -> list[Path]:
        return list(filter(_counts, self._made()[plan.stem].values()))

    def _made(self) -> defaultdict[str, dict[int, Path]]:
        """By session and attempt. Someone may have deleted an earlier one."""
        made: defaultdict[str, dict[int, Path]] = defaultdict(dict)
        for bag in self.folder.glob("*"):
            if found := _BAG_NAME.fullmatch(bag.name):
                made[found[1]][int(found[2] or 1)] = bag
        return made


def _counts(bag: Path) -> bool:
    return not (bag / ABORTED).exists()
