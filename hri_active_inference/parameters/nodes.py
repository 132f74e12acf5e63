"""Settings that only the live nodes have."""

from .base import Parameters, setting


class NodeParameters(Parameters):
    """Every node"""

    autostart: bool = setting(True, "Configure and activate without a lifecycle manager.")
    expect_inputs: bool = setting(
        True, "Warn of silent inputs. A study, whose task watches them, turns this off elsewhere."
    )


class DeliveryParameters(Parameters):
    """Synchrony node"""

    lossless: bool = setting(
        False,
        "For replays: take gaze reliably, however far ahead of the clock it is stamped.",
    )


class BeliefParameters(Parameters):
    """Inference node"""

    partner_id: str = setting(
        "",
        "Whose beliefs to start from and save. Empty is a stranger, whose beliefs are not saved.",
        pattern=r"^([A-Za-z0-9][A-Za-z0-9._-]{0,63})?$",
    )
    beliefs_dir: str = setting(
        "", "Folder of the belief files. Empty is `$ROS_HOME/hri_active_inference/<namespace>`."
    )
