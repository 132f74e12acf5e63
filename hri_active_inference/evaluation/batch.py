"""One job over many sources, on all cores. A source that fails does not stop the others."""

import errno
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from hri_active_inference.errors import HriError
from hri_active_inference.parallel import in_parallel

from .sources import Loader, RecordedSession, RecordingPath

Result = TypeVar("Result")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass
class Batch(Generic[Result]):
    results: list[Result] = field(default_factory=list)
    sources: list[RecordingPath] = field(default_factory=list)  # those that gave results
    failed: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def over_sessions(
    work: Callable[[RecordedSession], Result],
    sources: Sequence[RecordingPath],
    load: Loader,
    jobs: int | None,
) -> Batch[Result]:
    """Aborted sessions and second copies are left out. It is an error if nothing remains."""
    batch: Batch[Result] = Batch()
    kept = []
    for source in sources:
        if reason := source.why_aborted():
            batch.left_out.append(f"{source.path}: left out, as it was aborted ({reason})")
        else:
            kept.append(source)

    def attempt(source: RecordingPath) -> list[tuple[str, Result]] | str:
        try:
            return [(session.fingerprint(), work(session)) for session in load(source)]
        except (HriError, OSError) as error:
            if getattr(error, "errno", None) in _NO_ROOM:
                raise  # no fault of this source, and no reason to give results without it
            return str(error) if str(source.path) in str(error) else f"{source.path}: {error}"

    first_copy: dict[tuple[str, ...], RecordingPath] = {}
    for source, done in zip(kept, in_parallel(attempt, kept, "Recordings", jobs), strict=True):
        if isinstance(done, str):
            batch.failed.append(done)
            continue
        first = first_copy.setdefault(tuple(fingerprint for fingerprint, _ in done), source)
        if first is source:
            batch.sources.append(source)
            batch.results += [result for _, result in done]
        else:
            batch.left_out.append(f"{source.path}: left out, as it is a copy of {first.path}")
    if not batch.results:
        raise HriError("\n".join(batch.failed + batch.left_out) or "no recording was given")
    return batch
