"""One belief file for each partner, which only one process at a time may use."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hri_active_inference import inference
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.model import ModelParameters


class BeliefStore:
    """A stranger, whose id is empty, is never saved: the next stranger is someone else."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, partner_id: str) -> Path:
        return self._folder / f"{partner_id}.json"

    @contextmanager
    def locked(self, partner_id: str) -> Iterator[None]:
        """Two writers would erase each other's beliefs. The lock ends with its process."""
        if not partner_id:
            yield
            return
        lock = FileLock(self._folder / f".{partner_id}.lock", timeout=0)
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise HriError(
                f"{self.path(partner_id)}: another inference node is using these beliefs; stop "
                "it, or give this one its own beliefs_dir"
            ) from None
        except OSError as error:
            raise HriError(f"{self._folder}: cannot keep beliefs there: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()

    def load(self, partner_id: str, parameters: ModelParameters) -> inference.Model:
        """This partner's beliefs, or blank ones for a stranger or a newcomer."""
        path = self.path(partner_id)
        if not partner_id or not path.exists():
            return inference.model_from(parameters)
        owner, model = inference.load_beliefs(path, parameters)
        if owner != partner_id:
            raise HriError(f"{path}: holds the beliefs about '{owner}', not '{partner_id}'")
        return model

    def save(self, partner_id: str, model: inference.Model) -> None:
        if partner_id:
            inference.save_beliefs(self.path(partner_id), model, partner_id)
