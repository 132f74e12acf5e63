"""One partner's beliefs as versioned JSON, in text and on disk."""

import glob
import os
import tempfile
from codecs import BOM_UTF8
from functools import cache
from pathlib import Path
from typing import Any, Final, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.model import ModelParameters

from .kinds import KINDS
from .learner import History, Learner, State
from .model import Model
from .stored import Table, Weight

FORMAT: Final = "hri_active_inference/beliefs"
VERSION = 2
MAX_BELIEF_BYTES = 64_000_000


class BeliefError(HriError):
    """Beliefs could not be read or saved."""


class _Version(BaseModel):
    """All that every release can count on."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    format: Literal["hri_active_inference/beliefs"]
    version: int = Field(ge=1)


class _Header(_Version):
    partner_id: str
    model: str
    scope: str
    gaze_trust: tuple[Weight, Weight] | None = None  # since version 2


class _Document(_Header, Generic[State]):
    model_config = ConfigDict(extra="forbid")

    history: Table[History]
    state: State


Part = TypeVar("Part", bound=_Version)


@cache
def _document_of(kind: str) -> type[_Document[Any]]:
    return _Document[KINDS[kind].state_type]  # type: ignore[misc, return-value]


def dump_beliefs(model: Model, partner_id: str) -> str:
    """All that the model has learned. Equal beliefs give equal text."""
    if not isinstance(model, Learner):
        raise TypeError(f"only this package's models can be saved, not {type(model).__name__}")
    document = _document_of(model.parameters.model).model_construct(
        format=FORMAT,
        version=VERSION,
        partner_id=partner_id,
        model=model.parameters.model,
        scope=model.parameters.scope,
        gaze_trust=model.gaze_trust,
        history=model.history,
        state=model.state,
    )
    return document.model_dump_json(indent=1) + "\n"


def parse_beliefs(text: str, parameters: ModelParameters) -> tuple[str, Model]:
    """The partner's id, and a model with these parameters that goes on from the beliefs."""
    _check_size(len(text))
    version = _read(_Version, text).version
    if version > VERSION:
        raise BeliefError(
            f"the beliefs are of version {version}, and this release reads up to {VERSION}; "
            "upgrade hri_active_inference"
        )
    header = _read(_Header, text)
    for name in ("model", "scope"):
        saved, wanted = getattr(header, name), getattr(parameters, name)
        if saved != wanted:
            raise BeliefError(
                f"the beliefs were learned with {name}={saved}, not {name}={wanted}; "
                f"set {name} to match, or start from new beliefs"
            )
    document = _read(_document_of(parameters.model), text)
    model = KINDS[parameters.model](parameters)
    model.history, model.state = document.history, document.state
    model.gaze_trust = document.gaze_trust
    return document.partner_id, model


def gaze_trust_in(text: str) -> tuple[float, float] | None:
    """The counts of the partner's `scene.GazeTrust`, if beliefs of any model hold them."""
    return _read(_Header, text).gaze_trust if text else None


def _read(part: type[Part], text: str) -> Part:
    try:
        return part.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = f" at {'/'.join(map(str, first['loc']))}" if first["loc"] else ""
        raise BeliefError(
            f"the beliefs are damaged{place}: {first['msg']}; "
            "restore a copy, or start from new beliefs"
        ) from None


def _check_size(size: int) -> None:
    if size > MAX_BELIEF_BYTES:
        raise BeliefError(f"beliefs may take at most {MAX_BELIEF_BYTES:,} bytes")


def load_beliefs(path: Path | str, parameters: ModelParameters) -> tuple[str, Model]:
    """`parse_beliefs` of a file, which is never altered."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # opening a pipe would block for ever
            raise BeliefError("not a regular file")
        _check_size(path.stat().st_size)
        return parse_beliefs(path.read_text(encoding="utf-8-sig"), parameters)
    except OSError as error:
        raise BeliefError(f"{path}: cannot read beliefs: {error.strerror}") from None
    except (ValueError, BeliefError) as error:
        raise BeliefError(f"{path}: {error}") from None


def save_beliefs(path: Path | str, model: Model, partner_id: str) -> None:
    """Replace the file in one step: after a kill or a power cut it holds the old or the new.

    Only its owner can read it. Missing folders are made. Nothing but a belief file is replaced.
    """
    data = dump_beliefs(model, partner_id).encode()
    try:
        _check_size(len(data))
        _replace(Path(path).resolve(), data)
    except OSError as error:
        raise BeliefError(f"{path}: cannot save beliefs: {error.strerror}") from None
    except (ValueError, BeliefError) as error:
        raise BeliefError(f"{path}: {error}") from None


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(256)
    # A recording may hold beliefs too, but is no JSON from its first byte.
    return not start or (start.lstrip(BOM_UTF8).startswith(b"{") and FORMAT.encode() in start)


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not _may_replace(path):
        raise BeliefError("this is no belief file, so it was not replaced; choose another name")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    prefix = f".{path.name}~"
    for left_by_a_kill in path.parent.glob(f"{glob.escape(prefix)}*.tmp"):
        left_by_a_kill.unlink(missing_ok=True)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=prefix, suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        Path(temporary).replace(path)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise
    if os.name == "posix":  # the new name is durable only once its folder is
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
