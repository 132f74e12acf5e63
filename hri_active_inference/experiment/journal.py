"""What the experimenter noted, and what the task did, as lines of a text file beside the bags."""

from collections import deque
from datetime import datetime
from pathlib import Path

from hri_active_inference.errors import HriError

NOTES = "notes.log"
_SHOWN = 200


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / NOTES
        self.lines: deque[str] = deque(maxlen=_SHOWN)
        if self._path.is_file():
            self.lines += self._path.read_text("utf-8", "replace").splitlines()

    def add(self, session: str, author: str, text: str) -> None:
        when = datetime.now().astimezone().isoformat(" ", "seconds")
        line = "  ".join(filter(None, (when, session, f"{author}: {' '.join(text.split())}")))
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8", errors="replace") as file:
                file.write(line + "\n")
        except OSError as error:
            raise HriError(f"{self._path}: cannot be written: {error.strerror}") from None
        self.lines.append(line)
