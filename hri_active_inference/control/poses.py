"""The file of taught poses."""

from math import pi
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.parameters.yaml_reader import read_yaml
from hri_active_inference.resources import CONFIG_DIR

SIMULATED = "simulated"
_STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
_MAX_JOINTS, _MAX_PATH, _MAX_PLACES = 100, 100, 1000
_MAX_POSITION = 4 * pi


class Place(BaseModel):
    model_config = _STRICT

    position: tuple[float, float, float]  # of an object there, in the arm's frame
    path: list[list[float]] = Field(min_length=1, max_length=_MAX_PATH)  # from home to the touch


class TaughtPoses(BaseModel):
    model_config = _STRICT

    version: Literal[1]
    joints: list[str] = Field(min_length=1, max_length=_MAX_JOINTS)
    home: list[float]
    places: dict[str, Place] = Field(min_length=1, max_length=_MAX_PLACES)

    @model_validator(mode="after")
    def _check_joints(self) -> "TaughtPoses":
        if len(set(self.joints)) < len(self.joints):
            raise ValueError("a joint is named twice")
        paths = {"home": [self.home]} | {f"place '{k}'": v.path for k, v in self.places.items()}
        for name, path in paths.items():
            if any(len(pose) != len(self.joints) for pose in path):
                raise ValueError(f"each pose of {name} needs {len(self.joints)} joint positions")
            if any(abs(position) > _MAX_POSITION for pose in path for position in pose):
                raise ValueError(f"{name} seems to be in degrees; give radians")
        return self


def load_poses(name: str) -> TaughtPoses:
    """Read a file, or the simulated arm's poses."""
    if not name:
        raise ParameterError("set poses_file to this arm's taught poses; see docs/robot.md")
    path = CONFIG_DIR / "poses/simulated.yaml" if name == SIMULATED else Path(name).expanduser()
    try:
        return TaughtPoses.model_validate(read_yaml(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise HriError(f"{path}: {where}: {first['msg'].removeprefix('Value error, ')}") from None
