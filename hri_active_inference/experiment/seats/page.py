"""One seat's link: the participant's page, the objects' files, and nothing else."""

import secrets
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.design import Design
from hri_active_inference.experiment.design.files import companions
from hri_active_inference.parameters.experiment import SeatParameters
from hri_active_inference.web.channel import CLOSED, OPENED, Channel
from hri_active_inference.web.server import Site

from .messages import MOST_ANSWER_LENGTH, PartnerPose, View
from .screen import SeatScreen

_OWN_TEXTS = {
    *("language", "screen_controls", "headset_controls", "enter_headset"),
    *("next", "skip", "type_on_screen", "reconnecting"),
}


class SeatPage:
    """Objects go by random names, as their ids, files and order may give their categories away."""

    def __init__(
        self,
        screen: SeatScreen,
        design: Design,
        settings: SeatParameters,
        clock_s: Callable[[], float],
    ) -> None:
        self._screen, self.channel = screen, Channel(clock_s, exclusive=True)
        self._names = {item.id: secrets.token_hex(6) for item in design.objects}
        files: dict[str, Path] = {}
        looks: dict[str, dict[str, object]] = {}
        for item in design.objects:
            name = self._names[item.id]
            looks[name] = {"size_m": item.size_m}
            if path := item.picture or item.model:
                own = {f"{name}{path.suffix.lower()}": path}
                address = f"files/{name}/{quote(*own)}"
                looks[name]["picture" if item.picture else "model"] = address
                files |= {f"{name}/{part}": file for part, file in (own | companions(path)).items()}
            else:
                looks[name]["name"] = item.shown_name
        spacing_m = max(condition.timing.scene_spacing_m for condition in design.conditions)
        self._setup = {
            "type": "setup",
            "looks": dict(sorted(looks.items())),
            "texts": design.texts.model_dump(include=_OWN_TEXTS),
            "row_m": spacing_m * (len(design.objects) - 1),
            "sends_pointer": settings.seat_gaze == "pointer",
            "screen_width_m": settings.screen_width_m,
            "screen_distance_m": settings.screen_distance_m,
            "most_answer_length": MOST_ANSWER_LENGTH,
        }
        self.site = Site("seat/index.html", files=files.get, channel=self.channel)
        screen.listeners.append(self._send)

    def take_messages(self, refuse: Callable[[str], None]) -> None:
        for message in self.channel.receive():
            if message["type"] == OPENED:
                self.channel.send(self._setup)
                self._send(self._screen.view)
            elif message["type"] == CLOSED:
                self._screen.cut()
            else:
                try:
                    self._screen.receive(message)
                except HriError as error:
                    refuse(str(error))

    def _send(self, message: View | PartnerPose) -> None:
        fields = message.model_dump()
        if isinstance(message, View):
            fields["look"] = self._names.get(fields.pop("object_id"), "")
        self.channel.send(fields)
