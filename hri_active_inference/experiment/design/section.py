"""How any section of a design file is read."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator


def folded(name: object) -> Any:
    """A name as the design keeps it, whatever its case and its spaces."""
    return re.sub(r"[\s-]+", "_", name.strip().lower()) if isinstance(name, str) else name


def listed(value: object) -> Any:
    """A list may also be written as one text, with commas or semicolons."""
    if isinstance(value, str):
        return [word for part in re.split("[,;]", value) if (word := part.strip())]
    return value


def unknown(kind: str, name: object, known: Iterable[str]) -> ValueError:
    names = list(known)
    close = get_close_matches(str(name), names, n=1)
    hint = f"did you mean '{close[0]}'?" if close else f"there are {', '.join(names)}"
    return ValueError(f"there is no {kind} '{name}'; {hint}")


def by_folded_key(values: Any) -> Any:
    """A key with nothing after it counts as left out."""
    if not isinstance(values, dict):
        return values
    keys = [folded(key) for key in values]
    if len(set(keys)) < len(keys):
        raise ValueError(f"'{max(keys, key=keys.count)}' is given twice")
    return {k: v for k, v in zip(keys, values.values(), strict=True) if v not in (None, "")}


Folded = BeforeValidator(folded)
Name = Annotated[str, Folded]
Settings = Annotated[dict[str, Any], BeforeValidator(by_folded_key)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, values: Any) -> Any:
        if not isinstance(values := by_folded_key(values), dict):
            raise ValueError("expected `name: value` lines")
        for key in values:
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return values
