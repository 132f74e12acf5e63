"""A whole study from a roster. It needs only a scene and two trackers: see docs/study.md."""

from pathlib import Path

from launch import Action, LaunchDescription
from launch.actions import Shutdown

from hri_active_inference.nodes.common.launching import Launch, describe
from hri_active_inference.nodes.experiment.study_wire import MIRROR


def nodes(launch: Launch) -> list[Action]:
    files = {name: str(Path(launch[name]).expanduser()) for name in ("roster", "study_dir")}
    # With no partner id, no beliefs are loaded or saved.
    shadow = {"role": "shadow", "partner_id": ""}
    return [
        launch.node("task", parameters=files, on_exit=Shutdown()),
        launch.node("recorder", parameters={"bag": ""}, respawn=True, respawn_delay=2.0),
        launch.node("bot"),
        *(launch.node("synchrony", namespace=view) for view in ("", MIRROR)),
        *(launch.node("inference", namespace=view, parameters=shadow) for view in ("", MIRROR)),
    ]


def generate_launch_description() -> LaunchDescription:
    return describe(
        nodes,
        roster=(None, "Table of pairs, such as config/roster.csv."),
        study_dir=(None, "Folder for the sessions' bags. A study goes on where its bags end."),
        namespace=("study", "Namespace of every node and topic, away from any robot's."),
    )
