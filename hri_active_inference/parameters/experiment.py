"""Settings of a study's design, and of running and recording a study."""

from collections import Counter
from typing import Literal

from pydantic import model_validator

from .base import Parameters, setting
from .simulation import LabelParameters

MOST_TRIALS = 10_000  # of one session
OBJECT_LISTS = ("easy_kitchen", "hard_kitchen", "easy_garage", "hard_garage")
_LONGEST_ID = 200


class TimingParameters(Parameters):
    """A design's `timing`. Given as a setting, each wins over the design file"""

    showings: int = setting(
        2, "How often a session shows each object; its handle changes side each time.", ge=1
    )
    lead_in_s: float = setting(
        10.0, "Gaze before the first trial, for synchrony to warm up.", unit="s", ge=0, le=600
    )
    waiting_s: float = setting(1.5, "Mean wait before each object.", unit="s", gt=0, le=60)
    waiting_jitter: float = setting(
        0.2, "The wait varies evenly by up to this share of its mean.", ge=0, lt=1
    )
    showing_s: float = setting(3.0, "How long an object may be touched.", unit="s", gt=0, le=60)
    feedback_s: float = setting(
        0.0, "Time for feedback, between an object and the next wait.", unit="s", ge=0, le=60
    )
    break_every: int = setting(0, "Trials between breaks; 0 gives none.", ge=0, le=MOST_TRIALS)
    break_s: float = setting(20.0, "Length of a break.", unit="s", gt=0, le=3600)
    order_seed: int = setting(0, "With a session's name, sets its order and its waits.", ge=0)
    scene_frame: str = setting("world", "Frame of the objects' poses; its y points to self's left.")
    scene_position: list[float] = setting(
        [0.5, 0.0, 0.0], "Where objects appear: x, y, z.", unit="m", min_length=3, max_length=3
    )
    scene_spacing_m: float = setting(
        0.0, "Above 0, each object has its own place in a row along y.", unit="m", ge=0, le=10
    )


class ProtocolParameters(TimingParameters):
    """The design (task node and `simulate`). The lists replace the objects of the paper's"""

    design: str = setting("", "The design file. Empty is the paper's study.")
    easy_kitchen: list[str] = setting(
        ["frying_pan", "kettle", "ladle"], "Ids of the Kitchen objects that are easy to classify."
    )
    hard_kitchen: list[str] = setting(
        ["scraper", "shears", "blowtorch"], "Ids of the Kitchen objects that are hard to classify."
    )
    easy_garage: list[str] = setting(
        ["hammer", "wrench", "saw"], "Ids of the Garage objects that are easy to classify."
    )
    hard_garage: list[str] = setting(
        ["funnel", "brush", "oil_can"], "Ids of the Garage objects that are hard to classify."
    )
    practice_trials: int = setting(
        8, "Trials of a practice session; 0 leaves it out.", ge=0, le=1000
    )

    @model_validator(mode="after")
    def _objects_are_distinct(self) -> "ProtocolParameters":
        ids = [name for name, _, _ in self.objects()]
        if not 0 < len(ids) * self.showings <= MOST_TRIALS:
            raise ValueError(
                f"{len(ids)} objects shown {self.showings} times are not 1 to {MOST_TRIALS} trials"
            )
        if max(map(len, ids)) > _LONGEST_ID:
            raise ValueError(f"an object's id may be at most {_LONGEST_ID} characters long")
        name, count = Counter(ids).most_common(1)[0]
        if count > 1:
            raise ValueError(f"the object '{name}' is listed {count} times")
        return self

    def objects(self) -> list[tuple[str, str, str]]:
        """Each object's id, difficulty and category. `[""]` counts as an empty list."""
        return [
            (name, difficulty, category)
            for difficulty in ("easy", "hard")
            for category in ("kitchen", "garage")
            for name in getattr(self, f"{difficulty}_{category}")
            if name
        ]


class TaskParameters(LabelParameters):
    """Task node"""

    roster: str = setting(
        "", "Table of the study's pairs. Without one, `start` presents one unrecorded session."
    )
    study_dir: str = setting("", "Folder of the sessions' bags; a roster needs one.")
    run_only: str = setting(
        "", "Run only this pair, or this session, of the roster. Empty is all.", live=True
    )
    single_condition: Literal["human", "bot"] = setting(
        "human", "Who the partner is when there is no roster."
    )
    rehearsal: bool = setting(
        False, "Seat simulated people, and keep their bags apart, in `<study_dir>_rehearsal`."
    )
    confirm_timeout_s: float = setting(
        20.0, "How long the task waits to hear from another node.", unit="s", ge=1, le=600
    )

    @model_validator(mode="after")
    def _roster_needs_folder(self) -> "TaskParameters":
        if self.roster and not self.study_dir:
            raise ValueError("a roster needs study_dir, the folder for its bags")
        return self


class SeatParameters(Parameters):
    """Task node: the seats"""

    seat_gaze: Literal["tracker", "pointer"] = setting(
        "tracker",
        "`pointer`: with no trackers, each page's pointer, or a headset's forward direction, "
        "stands in for gaze, and every event is labelled so.",
    )
    gaze_lost_s: float = setting(
        1.0, "The experimenter is warned after this long without gaze.", unit="s", gt=0, le=60
    )
    gaze_check: bool = setting(True, "Check each tracker against five dots before each session.")
    gaze_check_deg: float = setting(4.0, "The mean error that fails it.", unit="°", gt=0, le=180)
    gaze_check_s: float = setting(1.2, "How long each dot is shown.", unit="s", ge=0.2, le=5)
    screen_width_m: float = setting(
        0.53, "Width of a seat's whole screen, to place the dots.", unit="m", gt=0, le=20
    )
    screen_distance_m: float = setting(0.65, "From the eyes to it.", unit="m", gt=0, le=20)
    seat_timeout_s: float = setting(
        1.0, "A page that draws no frame for this long is lost.", unit="s", ge=0.2, le=60
    )
    onset_gap_s: float = setting(
        0.1, "A trial is spoiled if two seats show it further apart.", unit="s", gt=0, le=60
    )


class ConsoleParameters(Parameters):
    """Task node: the pages"""

    console: bool = setting(True, "With a roster, serve the console and the seats' pages.")
    console_port: int = setting(0, "Their port on 127.0.0.1. 0 takes a free one.", ge=0, le=65535)
    seat_host: str = setting(
        "",
        "This machine's name or address on the network. If set, the seats' pages, and only those, "
        "are served there too, over TLS.",
    )
    seat_port: int = setting(8790, "Their port there. 0 takes a free one.", ge=0, le=65535)
    seat_certificate: str = setting("", "The TLS certificate for `seat_host`, as a PEM file.")
    seat_key: str = setting("", "Its private key.")

    @model_validator(mode="after")
    def _remote_needs_tls(self) -> "ConsoleParameters":
        if self.seat_host in ("0.0.0.0", "::"):
            raise ValueError("seat_host must be the one name or address that the seats will use")
        if self.seat_host and not (self.seat_certificate and self.seat_key):
            raise ValueError("seat_host needs seat_certificate and seat_key; see docs/seats.md")
        return self


class RecorderParameters(Parameters):
    """Recorder node"""

    bag: str = setting(
        "", "A new bag, recorded while the node is active. Empty waits for `~/start`."
    )
