"""Small recordings, lab files and other people's bags, made for tests."""

import json
import struct
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from hri_active_inference.devices.lsl.channels import LABELS
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode, topics
from hri_active_inference.recordings import Recording
from hri_active_inference.values import Agent, ObjectEvent, Pose, Reach, ReachState, Settings, Touch

from .cli import hri_aif

S = 1_000_000_000


def wandering(count, seed=0):
    """Unit directions that drift about straight ahead."""
    steps = np.random.default_rng(seed).normal(0, 1, (count + 29, 2))
    angles = np.stack([np.convolve(column, np.ones(30), "valid") for column in steps.T]) * 2
    return axes.from_angles(*angles)


def stream(count=200, start_ns=S, seed=0):
    return GazeStream(start_ns + np.arange(count) * (S // 100), wandering(count, seed))


def session(count=200):
    """One of every input."""
    own = stream(count)
    own.direction[5:8] = np.nan
    own = GazeStream(own.stamp_ns, own.direction, hand_position=wandering(count, 2), frame_id="a")
    event = ObjectEvent(
        S + 5, "e1", "tasse ä", S, Pose("table", (1.0, 2.0, 3.0)), 0.75, ("red",), {"block": "1"}
    )
    return Recording(
        gaze={Agent.SELF: own, Agent.PARTNER: stream(count, seed=1)},
        events=[event],
        touches=[Touch(S + 9, "e1", Agent.PARTNER)],
        other_inputs=[
            Settings(S, "inference", 1, "p1", {"gamma0": 0.5}),
            Reach(S + 7, "e1", ReachState.STARTED, "go"),
        ],
    )


def assert_same(found, expected):
    assert found.gaze.keys() == expected.gaze.keys()
    for agent, wanted in expected.gaze.items():
        assert found.gaze[agent].stamp_ns.tolist() == wanted.stamp_ns.tolist()
        assert found.gaze[agent].channels().keys() == wanted.channels().keys()
        for name, values in wanted.channels().items():
            np.testing.assert_allclose(found.gaze[agent].channel(name), values, atol=1e-9)
    assert found.inputs() == expected.inputs()


def gaze_lines(count=50, start_s=0.0, seed=0, directions=None):
    """The lines of a `t,x,y,z` file at 100 Hz."""
    directions = wandering(count, seed) if directions is None else directions
    rows = enumerate(directions)
    return [
        "t,x,y,z",
        *(f"{start_s + n / 100:.2f},{x:.6f},{y:.6f},{z:.6f}" for n, (x, y, z) in rows),
    ]


def save(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def info(*arguments):
    return json.loads(hri_aif("info", "--json", *arguments))


def values_in(bag, topic):
    """The core values on one topic of an open bag."""
    return [decode(topics.find(topic).value, raw) for _, _, raw in bag.messages([topic])]


class OtherBag:
    """A bag as another program writes it, with `rosbags` alone."""

    def __init__(self, path, definitions=None, storage=StoragePlugin.SQLITE3, version=9):
        self.store = get_typestore(Stores.ROS2_HUMBLE)
        for name, text in (definitions or {}).items():
            self.store.register(get_types_from_msg(text, name))
        self._writer = Writer(path, version=version, storage_plugin=storage)
        self._connections = {}

    def __enter__(self):
        self._writer.open()
        return self

    def __exit__(self, *_):
        self._writer.close()

    def make(self, msgtype, *values, **fields):
        name = msgtype if "/" in msgtype else f"geometry_msgs/msg/{msgtype}"
        return self.store.types[name](*values, **fields)

    def header(self, stamp_ns, frame_id=""):
        stamp = self.make("builtin_interfaces/msg/Time", *divmod(int(stamp_ns), S))
        return self.make("std_msgs/msg/Header", stamp, frame_id)

    def duration(self, duration_ns):
        return self.make("builtin_interfaces/msg/Duration", *divmod(duration_ns, S))

    def pose(self, pose):
        position = self.make("Point", *pose.position)
        return self.make("Pose", position, self.make("Quaternion", *pose.orientation))

    def write(self, topic, time_ns, message):
        msgtype = message.__msgtype__
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                topic, msgtype, typestore=self.store
            )
        raw = self.store.serialize_cdr(message, msgtype)
        self._writer.write(self._connections[topic], int(time_ns), raw)

    def link(self, stamp_ns, parent, child, position=(0, 0, 0), rotation=(0, 0, 0, 1), topic="/tf"):
        pose = self.make(
            "Transform", self.make("Vector3", *position), self.make("Quaternion", *rotation)
        )
        entry = self.make("TransformStamped", self.header(stamp_ns, parent), child, pose)
        self.write(topic, stamp_ns, self.make("tf2_msgs/msg/TFMessage", [entry]))


def save_workbook(path, *sheets):
    """The least that Excel takes for an .xlsx. A sheet is rows of text, numbers and truths."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else "<c/>"
        return f'<c t="{"b" if isinstance(value, bool) else "n"}"><v>{+value}</v></c>'

    home = "http://schemas.openxmlformats.org"
    main, links = f"{home}/spreadsheetml/2006/main", f"{home}/officeDocument/2006/relationships"

    def relationships(kind, targets):
        entries = "".join(
            f'<Relationship Id="r{n}" Type="{links}/{kind}" Target="{target}"/>'
            for n, target in enumerate(targets)
        )
        return f'<Relationships xmlns="{home}/package/2006/relationships">{entries}</Relationships>'

    parts = [f"worksheets/sheet{n}.xml" for n in range(len(sheets))]
    listed = "".join(
        f'<sheet name="S{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in range(len(sheets))
    )
    with ZipFile(path, "w", ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", relationships("officeDocument", ["xl/workbook.xml"]))
        book.writestr("xl/_rels/workbook.xml.rels", relationships("worksheet", parts))
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets>{listed}</sheets></workbook>',
        )
        for part, rows in zip(parts, sheets, strict=True):
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(
                f"xl/{part}", f'<worksheet xmlns="{main}"><sheetData>{data}</sheetData></worksheet>'
            )
    return path


def xdf_of_own_streams(path, names):
    """As a recorder saves `hri-aif stream`: three samples that look left, in Unity's axes."""

    def chunk(tag, number, content):
        return struct.pack("<BIHI", 4, len(content) + 6, tag, number) + content

    labels = [label for channel in LABELS.values() for label in channel]
    channels = "".join(f"<channel><label>{label}</label></channel>" for label in labels)
    row = [-0.6, 0, 0.8] + [np.nan] * 12
    samples = b"".join(struct.pack("<B16d", 8, 5 + n / 100, *row) for n in range(3))
    data = b"XDF:"
    for number, name in enumerate(names):
        header = (
            f"<info><name>{name}</name><channel_count>15</channel_count>"
            "<nominal_srate>0</nominal_srate><channel_format>double64</channel_format>"
            f"<desc><channels>{channels}</channels><axes>unity</axes></desc></info>"
        )
        data += chunk(2, number, header.encode()) + chunk(3, number, b"\1\3" + samples)
    path.write_bytes(data)
    return path
