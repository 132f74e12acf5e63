"""TF as it is picked out of a bag, against what rosbags serialised."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.recordings import OtherBag, S

from hri_active_inference.errors import HriError
from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.recordings import Bag, BagWriter
from hri_active_inference.recordings.bags.tf_links import TF_TYPE, header_frame, links_above

NAMES = st.sampled_from(["a", "b", "ab", "cd", "eye", "kopf_ü", "robot/base_link", "/a"])
MESSAGES = st.lists(st.lists(st.tuples(NAMES, NAMES), max_size=4), min_size=1, max_size=8)
MAKER = OtherBag("unwritten")


def serialised(edges, stamp_ns, little_endian=True):
    make = MAKER.make
    entries = [
        make(
            "TransformStamped",
            MAKER.header(stamp_ns + n, parent),
            child,
            make("Transform", make("Vector3", n, stamp_ns, 2), make("Quaternion", 0, 3, 0, 4)),
        )
        for n, (parent, child) in enumerate(edges)
    ]
    message = make(TF_TYPE, entries)
    return bytes(MAKER.store.serialize_cdr(message, TF_TYPE, little_endian=little_endian))


def links_in(folder, raws, frame):
    with BagWriter(folder / "bag") as writer:
        for raw in raws:
            writer.write("/tf", S, raw, TF_TYPE)
    with Bag(folder / "bag") as bag:
        return [link for _, links in links_above(bag, [frame], FrameTree()) for link in links]


@given(MESSAGES, st.booleans())
def test_exactly_the_links_above_a_frame_come_back(tmp_path_factory, messages, little_endian):
    messages *= 2  # so that each layout is used again
    raws = [serialised(edges, S * (n + 1), little_endian) for n, edges in enumerate(messages)]
    sent = [
        (parent.lstrip("/"), child.lstrip("/"), S * (n + 1) + place, [place, S * (n + 1), 2])
        for n, edges in enumerate(messages)
        for place, (parent, child) in enumerate(edges)
    ]
    above = {"a"}
    for _ in sent:
        above |= {parent for parent, child, *_ in sent if child in above}
    found = links_in(tmp_path_factory.mktemp("tf"), raws, "a")
    assert [(*link[:3], link.transform.translation.tolist()) for link in found] == [
        link for link in sent if link[1] in above
    ]
    assert all(np.allclose(link.transform.rotation, (0, 0.6, 0, 0.8)) for link in found)


@pytest.mark.parametrize("length", [0, 6, 20, -1])
def test_a_message_that_is_cut_short_is_refused(tmp_path, length):
    with pytest.raises(HriError, match="a message on /tf is damaged"):
        links_in(tmp_path, [serialised([("b", "a")], S)[:length]], "a")


@pytest.mark.parametrize("little_endian", [True, False])
def test_the_frame_of_a_header(little_endian):
    header = MAKER.header(S, "kopf_ü")
    raw = MAKER.store.serialize_cdr(header, header.__msgtype__, little_endian=little_endian)
    assert header_frame(bytes(raw)) == "kopf_ü"
