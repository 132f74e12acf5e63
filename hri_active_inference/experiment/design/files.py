"""The files that a design names: pictures, glTF models and a table of objects."""

import json
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from hri_active_inference.errors import HriError

SUFFIXES = {
    "picture": (".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg"),
    "model": (".glb", ".gltf"),
}
_MOST_BYTES = 200_000_000


def find_file(folder: Path, name: str) -> Path:
    """As Windows would find it: with either slash, and in any letter case."""
    path = folder
    for part in Path(name.replace("\\", "/")).expanduser().parts:
        if not (path / part).exists() and path.is_dir():
            alike = [e.name for e in path.iterdir() if e.name.casefold() == part.casefold()]
            part = alike[0] if len(alike) == 1 else part
        path /= part
    if not path.is_file():
        raise HriError(f"there is no file {path}")
    return path


def find_look(folder: Path, kind: str, name: str) -> Path:
    path = find_file(folder, name)
    if path.suffix.lower() not in SUFFIXES[kind]:
        raise HriError(f"{path}: a {kind} must be one of {', '.join(SUFFIXES[kind])}")
    if path.stat().st_size > _MOST_BYTES:
        raise HriError(f"{path}: a {kind} may hold at most {_MOST_BYTES:,} bytes")
    companions(path)
    return path


def companions(path: Path) -> dict[str, Path]:
    """The buffers and textures that a .gltf file keeps beside itself, by its names for them."""
    if path.suffix.lower() != ".gltf":
        return {}
    try:
        model = json.loads(path.read_bytes())
        uris = [part.get("uri", "") for key in ("buffers", "images") for part in model.get(key, ())]
        names = [PurePosixPath(unquote(uri)) for uri in uris if uri and uri[:5] != "data:"]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise HriError(f"{path}: it is not glTF") from None
    for name in names:
        if name.is_absolute() or ".." in name.parts or ":" in str(name):
            raise HriError(f"{path}: it needs {name}, from outside its folder; export it as .glb")
    return {str(name): find_file(path.parent, str(name)) for name in names}
