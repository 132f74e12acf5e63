"""Telling an export from other folders, and finding its recordings."""

from pathlib import Path

from hri_active_inference.errors import HriError

INDEX = "export.json"
CONTENTS = "recording.json"


def is_export(path: Path) -> bool:
    return (path / INDEX).is_file() or ((path / CONTENTS).is_file() and any(path.glob("gaze.*")))


def recording_folders(path: Path) -> list[Path]:
    return sorted(
        file.parent
        for file in path.rglob(CONTENTS)
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def recording_folder(path: Path) -> Path:
    """The one recording that a folder stands for."""
    found = recording_folders(path)
    if len(found) != 1:
        example = f"; name one of them, such as {found[0]}" if found else ""
        raise HriError(f"{path}: this export holds {len(found)} recordings{example}")
    return found[0]
