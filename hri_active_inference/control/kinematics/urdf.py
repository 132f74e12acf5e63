"""A URDF as text: where it and its meshes are, and what Pinocchio does not keep of it."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from hri_active_inference.errors import HriError
from hri_active_inference.resources import CONFIG_DIR

OWN_ROBOT = "upper_body"
_EXAMPLES = "package://example-robot-data/robots"
KNOWN_ROBOTS = {
    OWN_ROBOT: str(CONFIG_DIR / "robots" / f"{OWN_ROBOT}.urdf"),
    "talos": f"{_EXAMPLES}/talos_data/robots/talos_full_v2.urdf",
    "tiago_pro": f"{_EXAMPLES}/tiago_pro_description/robots/tiago_pro.urdf",
}
_MAX_BYTES = 20_000_000


class UrdfError(HriError):
    """The URDF cannot be read, or does not describe a robot that can be used."""


@dataclass(frozen=True)
class Mimic:
    """A joint that stands at `multiplier` times the position of `leader`, plus `offset`."""

    leader: str
    multiplier: float
    offset: float


class Urdf:
    """`folders` are searched for `package://` paths, ahead of ROS's and Python's own."""

    def __init__(self, text: str, folders: Sequence[str | Path] = (), home: Path | None = None):
        self.text, self._home = text, home
        self._folders = [Path(folder).expanduser() for folder in folders]
        robot = self.tree()
        joints = robot.findall("joint")
        if robot.tag != "robot" or any("xacro}" in str(part.tag) for part in robot.iter()):
            raise UrdfError("this is no plain URDF; if it is a xacro file, run `xacro` on it first")
        self.links = [link.get("name", "") for link in robot.findall("link")]
        self.continuous = {j.get("name", "") for j in joints if j.get("type") == "continuous"}
        self.child_links = {
            joint.get("name", ""): child.get("link", "")
            for joint in joints
            for child in joint.findall("child")
        }
        self.mimics = _mimics(joints)

    @classmethod
    def load(cls, name: str, folders: Sequence[str | Path] = ()) -> "Urdf":
        """Read a file, a `package://` path, or one of `KNOWN_ROBOTS`."""
        path = _locate(KNOWN_ROBOTS.get(name, name), [Path(f).expanduser() for f in folders], None)
        if path is None and name in KNOWN_ROBOTS:
            raise UrdfError(
                f"the URDF of {name} comes with example-robot-data (431 MB). Install it with "
                f"`{sys.executable} -m pip install example-robot-data`"
            )
        if path is None:
            raise UrdfError(f"{name}: no such URDF file, nor one of {', '.join(KNOWN_ROBOTS)}")
        if path.stat().st_size > _MAX_BYTES:
            raise UrdfError(f"{path}: a URDF may have at most {_MAX_BYTES // 10**6} MB")
        try:
            return cls(path.read_text("utf-8-sig", errors="replace"), folders, path.parent)
        except (OSError, UrdfError) as error:
            raise UrdfError(f"{path}: {error}") from None

    def tree(self) -> ElementTree.Element:
        """A fresh copy, to edit."""
        try:
            return ElementTree.fromstring(self.text.strip())
        except ElementTree.ParseError as error:
            raise UrdfError(f"the URDF is not valid XML: {error}") from None

    def mesh(self, name: str) -> Path:
        path = _locate(name, self._folders, self._home)
        if path is None:
            raise UrdfError(
                f"the URDF's mesh {name} is not found; source its workspace, or add the folder "
                "that holds its package to package_dirs"
            )
        return path


def _mimics(joints: list[ElementTree.Element]) -> dict[str, Mimic]:
    """Each follower of a chain of mimic joints is tied to the chain's first."""
    moving = {j.get("name", ""): j for j in joints if j.get("type") != "fixed"}
    found = {}
    for name, joint in moving.items():
        tie, seen = Mimic(name, 1.0, 0.0), {name}
        while (tag := joint.find("mimic")) is not None:
            leader = tag.get("joint", "")
            if leader not in moving or leader in seen:
                raise UrdfError(f"joint '{name}' mimics '{leader}', which no motor can move")
            try:
                scale, shift = float(tag.get("multiplier", 1)), float(tag.get("offset", 0))
            except ValueError as error:
                raise UrdfError(f"the mimic tag of joint '{name}': {error}") from None
            tie = Mimic(leader, tie.multiplier * scale, tie.offset + tie.multiplier * shift)
            joint = moving[leader]
            seen.add(leader)
            found[name] = tie
    return found


def _locate(name: str, folders: Sequence[Path], home: Path | None) -> Path | None:
    if name.startswith("package://"):
        inside = name.removeprefix("package://").lstrip("/")
        package, _, rest = inside.partition("/")
        above = [home.resolve(), *home.resolve().parents] if home else []
        paths = [folder / inside for folder in (*folders, *above, *_package_folders())]
        paths += [folder / rest for folder in folders if folder.name == package]
        # A checkout's folder need not bear its package's name.
        paths += [folder / rest for folder in above if (folder / "package.xml").is_file()]
    else:
        paths = [(home or Path()) / Path(name.removeprefix("file://")).expanduser()]
    return next((path.absolute() for path in paths if path.is_file()), None)


def _package_folders() -> Iterator[Path]:
    for variable, below in (("AMENT_PREFIX_PATH", "share"), ("ROS_PACKAGE_PATH", "")):
        entries = os.environ.get(variable, "").split(os.pathsep)
        yield from (Path(entry, below) for entry in entries if entry)
    yield Path(sys.prefix, "share")
    yield from (Path(entry, "cmeel.prefix", "share") for entry in sys.path)
