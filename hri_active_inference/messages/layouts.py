"""The definitions of the package's messages, as they are now and as each earlier version had them.

A message only ever gains fields, at its end, below a line `# Since version N`. So the `.msg` file
alone gives every layout that a stored bag can hold.
"""

import re
from functools import cache

from rosbags.interfaces.typing import Typesdict
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from hri_active_inference.resources import MESSAGE_DIR

PACKAGE = "hri_active_inference"
VERSION = 2
NEWEST_FIRST = range(VERSION, 0, -1)


@cache
def own_store(version: int = VERSION) -> Typestore:
    """The standard types, and this package's as of a version."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types: Typesdict = {}
    for file in MESSAGE_DIR.glob("*.msg"):
        text = file.read_text("utf-8")
        for later in range(version + 1, VERSION + 1):
            text = text.partition(f"# Since version {later}")[0]
        # The parser is slow, and most of each file is comments.
        types |= get_types_from_msg(re.sub(r"#.*", "", text), f"{PACKAGE}/msg/{file.stem}")
    store.register(types)
    return store
