"""A robot's URDF as a page draws it, and the meshes that the page may fetch for that."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hri_active_inference.control.kinematics.urdf import Urdf, UrdfError

_MESH_KINDS = (".stl", ".dae", ".obj", ".glb")
_SOLIDS = ("box", "cylinder", "sphere")


class RobotDrawing:
    """Each link has its visual shapes, or else its collision shapes, or else it is `bare`."""

    def __init__(self, urdf: Urdf) -> None:
        self._urdf = urdf
        self._meshes: dict[str, Path] = {}
        self._problems: list[str] = []
        robot = urdf.tree()
        for part in [part for part in robot if part.tag not in ("link", "joint", "material")]:
            robot.remove(part)
        for material in robot.iter("material"):
            for texture in material.findall("texture"):
                material.remove(texture)
        links = robot.findall("link")
        shaped = [link for link in links if link.find("*/geometry") is not None]
        self._bare = [link.get("name") for link in shaped or links if not self._dress(link)]
        children = {child.get("link") for child in robot.iterfind("joint/child")}
        self.links = urdf.links
        self.root = next((name for name in urdf.links if name not in children), "")
        self._text = ElementTree.tostring(robot, encoding="unicode")
        self.key = sha256(f"{urdf.text}{self._meshes}".encode()).hexdigest()[:16]

    def view(self) -> dict[str, Any]:
        note = (
            f"Parts of the robot are drawn plainly: {self._problems[0]}." if self._problems else ""
        )
        return {"key": self.key, "urdf": self._text, "bare": self._bare, "note": note}

    def mesh(self, name: str) -> Path | None:
        """By a name that `view` has given out. No other file is ever served."""
        return self._meshes.get(name)

    def _dress(self, link: Element) -> bool:
        choices = link.findall("visual"), link.findall("collision")
        shapes = next((shapes for shapes in choices if shapes and self._can_draw(shapes)), [])
        link[:] = shapes
        for shape in shapes:
            shape.tag = "visual"
            for mesh in shape.iterfind("geometry/mesh"):
                path = self._find(mesh)
                name = f"{sha256(bytes(path)).hexdigest()[:16]}{path.suffix.lower()}"
                self._meshes[name] = path
                mesh.set("filename", f"files/{name}")
        return bool(shapes)

    def _can_draw(self, shapes: Sequence[Element]) -> bool:
        try:
            for shape in shapes:
                solid = shape.find("geometry/*")
                if solid is None or solid.tag not in (*_SOLIDS, "mesh"):
                    raise UrdfError(f"a shape is none of {', '.join(_SOLIDS)} and mesh")
                for mesh in shape.iterfind("geometry/mesh"):
                    self._find(mesh)
        except (UrdfError, OSError) as error:
            self._problems.append(str(error))
            return False
        return True

    def _find(self, mesh: Element) -> Path:
        path = self._urdf.mesh(name := mesh.get("filename", "")).resolve()
        if path.suffix.lower() not in _MESH_KINDS:
            raise UrdfError(f"the mesh {name} is none of {', '.join(_MESH_KINDS)}")
        return path
