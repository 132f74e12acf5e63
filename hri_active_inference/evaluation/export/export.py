"""Recordings in; a folder of tables, or a BIDS data set, out."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import uuid4

import pandas as pd

from hri_active_inference import __version__
from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.batch import over_sessions
from hri_active_inference.evaluation.decisions import as_written
from hri_active_inference.evaluation.output import ResultsFolder, file_stems
from hri_active_inference.evaluation.recorded_settings import Config
from hri_active_inference.evaluation.sources import Loader, RecordedSession, find_sources
from hri_active_inference.evaluation.trials import trial_table
from hri_active_inference.evaluation.views import views
from hri_active_inference.extras import require_extra
from hri_active_inference.recordings.exported import folder as exported
from hri_active_inference.recordings.exported.gaze import gaze_table
from hri_active_inference.recordings.exported.index import INDEX

from . import bids
from .dictionary import LOOKS, SYNCHRONY, TRIALS, dictionary
from .tables import looks_table, synchrony_table, trials_table

SUFFIXES = {"csv": ".csv", "parquet": exported.PARQUET, "bids": ".csv.gz"}
DICTIONARY = "dictionary.csv"
_UNNAMED = ".unnamed"  # where a session waits until it is known to be no copy of another
_RECORDINGS = "recordings"


@dataclass(frozen=True)
class Export:
    recordings: dict[str, str]  # each one's name, and its folder within the export
    simulated: bool
    notes: list[str]
    failed: list[str]


@dataclass(frozen=True)
class _Written:
    name: str
    folder: Path
    columns: list[tuple[str, str]]  # each with its table
    trials: pd.DataFrame
    runs: list[bids.Run]
    notes: list[str]


def export(
    paths: Sequence[Path | str],
    out: Path | str,
    config: Config | None = None,
    *,
    form: str = "csv",
    load: Loader | None = None,
    jobs: int | None = None,
) -> Export:
    """Write bags, folders of bags and tables of trials as `csv`, `parquet` or `bids`."""
    if form not in SUFFIXES:
        raise HriError(f"unknown format '{form}'; choose {', '.join(SUFFIXES)}")
    if form == "parquet":
        require_extra("pyarrow", "parquet")
    config, load = config or {}, replace(load or Loader(), needs_events=False)
    sources = find_sources([Path(path) for path in paths])
    is_one_bag = [source.path for source in sources if not source.is_table] == [*map(Path, paths)]
    first_file = "dataset_description.json" if form == "bids" else TRIALS + SUFFIXES[form]
    results = ResultsFolder(Path(out), INDEX, load.paths(sources), [first_file])
    with results.staged() as root:
        work = partial(_write_session, home=root / _UNNAMED, config=config, form=form)
        batch = over_sessions(work, sources, load, jobs)
        sessions = batch.results
        trials = as_written(pd.concat([each.trials for each in sessions], ignore_index=True))
        simulated = not trials.empty and bool(trial_table(trials, ())["simulated"].any())
        top = root / bids.SOURCE_DATA if form == "bids" else root
        if form == "bids":
            bids.finish_data_set(root, [run for each in sessions for run in each.runs], simulated)
        folders = _arrange(top, sessions, is_flat=is_one_bag and len(paths) == 1)
        shutil.rmtree(root / _UNNAMED)
        exported.save_table(top / (TRIALS + SUFFIXES[form]), _recording_first(trials))
        columns = dict.fromkeys(column for session in sessions for column in session.columns)
        exported.save_table(top / DICTIONARY, dictionary(sorted(columns, key=lambda c: c[0])))
        result = Export(
            {name: folder.relative_to(root).as_posix() for name, folder in folders.items()},
            simulated,
            batch.left_out + [note for session in sessions for note in session.notes],
            batch.failed,
        )
        results.add_index(root, vars(result) | {"config": config, "version": __version__})
    return result


def _write_session(session: RecordedSession, home: Path, config: Config, form: str) -> _Written:
    name, recording, folder = session.name, session.recording, home / uuid4().hex
    seen = list(views(session, config)) if recording.events else []
    tables = {
        LOOKS: looks_table(recording),
        SYNCHRONY: synchrony_table(recording, config),
        TRIALS: trials_table(seen),
    }
    exported.write_recording(folder / _RECORDINGS, name, recording, SUFFIXES[form])
    exported.write_tables(folder / _RECORDINGS, name, tables, SUFFIXES[form])
    runs = bids.write_runs(folder, name, recording, seen, tables) if form == "bids" else []
    columns = [
        (stem, column)
        for stem, table in {exported.GAZE: gaze_table({}), **tables}.items()
        for column in ("recording", *table.columns)
    ]
    notes = seen[0].notes() if seen else list(recording.notes)
    return _Written(name, folder / _RECORDINGS, columns, tables[TRIALS], runs, notes)


def _arrange(top: Path, sessions: Sequence[_Written], *, is_flat: bool) -> dict[str, Path]:
    """Move each session's tables to their place: the top for a lone bag, else a folder each."""
    stems = file_stems(session.name for session in sessions)
    folders = {name: top if is_flat else top / _RECORDINGS / stem for name, stem in stems.items()}
    for session in sessions:
        folders[session.name].mkdir(parents=True, exist_ok=True)
        for path in session.folder.iterdir():
            path.rename(folders[session.name] / path.name)
    return folders


def _recording_first(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.reindex(columns=list(dict.fromkeys(["recording", *trials.columns])))
