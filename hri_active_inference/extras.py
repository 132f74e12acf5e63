"""Packages that only an extra installs."""

from importlib import import_module
from typing import Any

from hri_active_inference.errors import HriError


def require_extra(module: str, extra: str, refusal: type[HriError] = HriError) -> Any:
    """Import it, or say how to install it."""
    try:
        return import_module(module)
    except (ImportError, OSError, RuntimeError) as error:  # the last two: its native library
        raise refusal(
            f"{module} cannot be loaded ({' '.join(str(error).split())}); in this package's "
            f"folder, run `pip install '.[{extra}]'`"
        ) from None
