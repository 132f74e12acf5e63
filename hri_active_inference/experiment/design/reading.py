"""A design from its file, with the settings that the user gave on top."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.parameters.experiment import (
    OBJECT_LISTS,
    ProtocolParameters,
    TimingParameters,
)
from hri_active_inference.parameters.yaml_reader import read_yaml
from hri_active_inference.resources import CONFIG_DIR

from .files import SUFFIXES, find_file, find_look
from .parts import FORMAT, Design, StudyObject
from .section import by_folded_key, folded

PACKAGED = CONFIG_DIR / "designs"
PAPER = PACKAGED / "paper.yaml"
_MOST_PROBLEMS = 5


class _EveryKey:
    """All is read as text, so that `007` and `no` can be names. Each key converts its own."""

    def __contains__(self, key: object) -> bool:
        return True


def load_design(config: Mapping[str, Any] | None = None) -> Design:
    """The design that `config["design"]` names, or else the paper's.

    `config` holds only the settings that were given, since each wins over the file.
    """
    config = config or {}
    protocol = ProtocolParameters.pick(config)
    path = _find_design(protocol.design)
    document = read_yaml(path, text_keys=_EveryKey())
    try:
        document = _section(document)
        if (version := str(document.get("format", FORMAT))).isdigit() and int(version) > FORMAT:
            raise HriError(f"it has format {version}, which needs a later release")
        document["objects"] = _objects(document.get("objects"), path, protocol)
        given = protocol.model_dump(include=set(config))
        _apply_timing(document, given)
        if "practice_trials" in given:
            _set_practice(document, protocol.practice_trials)
        return Design.model_validate(document)
    except ValidationError as error:
        problems = [_describe(problem, document) for problem in error.errors()[:_MOST_PROBLEMS]]
        raise ParameterError(f"{path}: {'; '.join(problems)}") from None
    except (HriError, ValueError) as error:
        raise ParameterError(f"{path}: {error}") from None


def _find_design(name: str) -> Path:
    path = Path(name or PAPER).expanduser()
    if not path.is_file() and len(path.parts) == 1 and (PACKAGED / f"{name}.yaml").is_file():
        return PACKAGED / f"{name}.yaml"
    return path.absolute()


def _section(values: Any) -> dict[str, Any]:
    if not isinstance(values, dict):
        raise HriError(f"expected `name: value` lines, and found {str(values)[:60]!r}")
    return dict(by_folded_key(values))


def _sections(values: Any, key: str) -> list[dict[str, Any]]:
    if not isinstance(values, list):
        raise HriError(f"`{key}` must be a list, with `- ` before each entry")
    return [_section(entry) for entry in values]


def _objects(entries: Any, path: Path, protocol: ProtocolParameters) -> list[dict[str, Any]]:
    usual = ProtocolParameters()
    if changed := [n for n in OBJECT_LISTS if getattr(protocol, n) != getattr(usual, n)]:
        if path != PAPER:
            raise HriError(f"it lists its own objects, so the setting {changed[0]} cannot apply")
        keys = ("id", "difficulty", "category")
        return [dict(zip(keys, row, strict=True)) for row in protocol.objects()]
    if isinstance(entries, str):
        path = find_file(path.parent, entries)
        entries = list(_table_rows(path))
    objects = _sections(entries, "objects")
    for item in objects:
        for kind in SUFFIXES.keys() & item.keys():
            item[kind] = find_look(path.parent, kind, str(item[kind]))
    return objects


def _table_rows(path: Path) -> Iterator[dict[str, Any]]:
    from hri_active_inference.recordings import read_text_table  # loads pandas

    keys = StudyObject.model_fields.keys() - {"labels"}
    for row in read_text_table(path).rename(columns={"object_id": "id"}).to_dict("records"):
        own: dict[str, Any] = {str(key): cell for key, cell in row.items() if key in keys}
        own["size_m"] = own.get("size_m", "").replace(",", ".")
        yield own | {"labels": {key: cell for key, cell in row.items() if key not in keys}}


def _apply_timing(document: dict[str, Any], given: Mapping[str, Any]) -> None:
    """Each condition gets its whole timing: the design's, then its own, then the settings."""
    shared = _section(document.pop("timing", {}))
    settings = {name: given[name] for name in given.keys() & TimingParameters.model_fields.keys()}
    document["conditions"] = _sections(document.get("conditions"), "conditions")
    for condition in document["conditions"]:
        timing = shared | _section(condition.get("timing", {})) | settings
        condition["timing"] = TimingParameters(**{str(key): timing[key] for key in timing})


def _set_practice(document: dict[str, Any], trials: int) -> None:
    design = Design.model_validate(document)
    practice = {condition.name for condition in design.conditions if condition.practice}
    if trials:
        for condition in document["conditions"]:
            if folded(condition["name"]) in practice:
                condition["trials"] = trials
        return

    def kept(names: str | list[str]) -> list[str]:
        return [n for n in ([names] if isinstance(names, str) else names) if n not in practice]

    document["conditions"] = [c for c in document["conditions"] if kept(folded(c["name"]))]
    document["order"] = list(filter(None, map(kept, design.order)))
    document["questions"] = [
        question.model_dump() | {"after": kept(question.after)}
        for question in design.questions
        if kept(question.after) or not question.after
    ]


def _describe(problem: Mapping[str, Any], document: Any) -> str:
    """An entry of a list goes by its name, since the file's lines are no longer known."""
    places = []
    for step in problem["loc"]:
        if isinstance(step, int) and isinstance(document, list):
            document = document[step] if step < len(document) else None
            entry = document if isinstance(document, dict) else {}
            places.append(f"'{entry.get('id') or entry.get('name') or step + 1}'")
        elif isinstance(document, dict):
            document = {folded(key): value for key, value in document.items()}.get(step)
            places.append(str(step))
    cause = str(problem["msg"]).removeprefix("Value error, ")
    if problem["type"] == "missing":
        cause = "it is missing"
    elif isinstance(problem["input"], str) and problem["type"] != "value_error":
        cause += f", not {problem['input'][:60]!r}"
    return ": ".join(filter(None, (" ".join(places), cause)))
