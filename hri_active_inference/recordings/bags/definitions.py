"""Message definitions: ROS's, this package's, a bag's own, and those in a user's folders."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from rosbags.interfaces.typing import Typesdict
from rosbags.typesys import Stores, TypesysError, get_types_from_idl, get_types_from_msg
from rosbags.typesys import get_typestore as new_store
from rosbags.typesys.store import Typestore

from hri_active_inference.errors import HriError
from hri_active_inference.messages.layouts import NEWEST_FIRST, VERSION, own_store

_IDL_SECTION = re.compile(r"^={80}\nIDL: .*\n", re.MULTILINE)


@cache
def differs_from_own(msgtype: str, definition: str) -> bool:
    """Whether a bag's definition lays a message out differently from each version of ours."""
    if not definition or definition == own_store().generate_msgdef(msgtype, ros_version=2)[0]:
        return False
    theirs = store_for(msgtype, definition, ()).hash_rihs01(msgtype)
    return all(theirs != own_store(version).hash_rihs01(msgtype) for version in NEWEST_FIRST)


def store_for(
    msgtype: str, definition: str, folders: Iterable[Path], version: int = VERSION
) -> Typestore:
    """A store that decodes one type: by the bag's definition, else the folders', else ours."""
    known = _parse(definition, msgtype) if definition else {}
    files = {} if definition else message_files(folders)
    wanted, types = [msgtype], {}
    while wanted:
        name = wanted.pop()
        if name in types:
            continue
        if name not in known and name in files:
            known |= _parse(files[name].read_text("utf-8-sig", "replace"), name, files[name])
        fields = known.get(name) or own_store(version).fielddefs.get(name)
        if fields is None:
            raise HriError(
                f"the bag holds no definition of {name}; give the folder of its package "
                "with --msg-path"
            )
        types[name] = fields
        wanted += re.findall(r"\w+/msg/\w+", repr(fields[1]))
    store = new_store(Stores.EMPTY)
    store.register(types)
    return store


def _parse(text: str, msgtype: str, file: Path | None = None) -> Typesdict:
    try:
        if not _IDL_SECTION.match(text):
            return get_types_from_msg(text, msgtype)
        sections = map(get_types_from_idl, _IDL_SECTION.split(text)[1:])
        return {name: fields for section in sections for name, fields in section.items()}
    except TypesysError:
        raise HriError(f"the definition of {msgtype} in {file or 'the bag'} is not valid") from None


def message_files(folders: Iterable[Path]) -> dict[str, Path]:
    """Files by type name. ROS keeps them as PACKAGE/msg/NAME.msg."""
    files = (file for folder in folders for file in sorted(folder.resolve().rglob("*.msg")))
    return {
        f"{(file.parent.parent if file.parent.name == 'msg' else file.parent).name}"
        f"/msg/{file.stem}": file
        for file in files
    }
