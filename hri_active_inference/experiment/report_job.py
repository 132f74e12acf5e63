"""Runs `hri-aif evaluate` on a study's bags, in a process of its own that yields to the nodes."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from hri_active_inference.errors import HriError

RESULTS, REPORT = "results", "report.html"


class ReportJob:
    def __init__(self, study_dir: Path) -> None:
        self._study_dir, self._results = study_dir, study_dir / RESULTS
        self._process: subprocess.Popen[bytes] | None = None
        self._problem = ""

    @property
    def is_running(self) -> bool:
        if self._process and self._process.poll() is not None:
            self._errors.seek(0)
            said = self._errors.read().decode(errors="replace")
            if self._process.returncode:
                self._problem = said.rpartition("Error: ")[2].strip()[-1000:] or "it was stopped"
            self.close()
        return self._process is not None

    def start(self) -> str:
        if self.is_running:
            raise HriError("the report is being made")
        self._problem, self._errors = "", tempfile.TemporaryFile()  # noqa: SIM115
        words = ["evaluate", str(self._study_dir), "--out", str(self._results), "--jobs", "1"]
        self._process = subprocess.Popen(
            [sys.executable, "-m", "hri_active_inference.cli", *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
        )
        os.setpriority(os.PRIO_PROCESS, self._process.pid, 19)
        return "making the report"

    def state(self) -> dict[str, object]:
        made_s = None
        with suppress(OSError):
            made_s = (self._results / REPORT).stat().st_mtime
        return {"is_running": self.is_running, "problem": self._problem, "made_s": made_s}

    def file(self, name: str) -> Path | None:
        """One of the results, and nothing outside them."""
        found = (path for path in self._results.rglob("*") if not path.is_symlink())
        return next((p for p in found if p.relative_to(self._results).as_posix() == name), None)

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()
            self._errors.close()
        self._process = None
