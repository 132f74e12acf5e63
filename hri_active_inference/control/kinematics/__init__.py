"""A robot from its URDF: its head, arms and grippers, and how they reach.

Every module but `urdf` and `traits` needs the `humanoid` extra, so none is imported here.
"""

from importlib.util import find_spec

from hri_active_inference.errors import HriError


def require_humanoid_extra(*further: str) -> None:
    """Refuse, with the remedy, if Pinocchio, Ruckig or one of these modules is not installed."""
    if missing := [name for name in ("pinocchio", "ruckig", *further) if not find_spec(name)]:
        raise HriError(
            f"this needs {' and '.join(missing)}; install the humanoid extra, as with "
            "`pip install '.[humanoid]'` in the checkout"
        )
