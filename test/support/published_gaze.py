"""Serialised gaze, as the synchrony node takes it and as a bag of it is read."""

import numpy as np
from rosbags.rosbag2 import Writer

from hri_active_inference.messages import decode_gaze, encode_gaze, topics
from hri_active_inference.messages.layouts import own_store
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings import read_bag
from hri_active_inference.synchrony import Engine, sliding_streams
from hri_active_inference.values import Agent

from .gaze_pairs import viewer

MEASURES = ("status", "value", "distance", "lag_s")


def assert_same_synchrony_live_and_from_a_bag(path, partner, own=None, **settings):
    """`partner` and `own` are messages in stamp order. Returns the series."""
    stamps = decode_gaze(partner).stamp_ns
    if own is None:
        own = list(encode_gaze(viewer(1, np.ptp(stamps) / 1e9, start_ns=stamps[0])))
    sent = {Agent.SELF: own, Agent.PARTNER: partner}
    with Writer(path, version=8) as writer:
        for agent, messages in sent.items():
            topic = topics.TOPICS[topics.GAZE[agent]]
            name = f"/{topics.GAZE[agent]}"
            connection = writer.add_connection(name, topic.msgtype, typestore=own_store())
            for stamp_ns, raw in zip(decode_gaze(messages).stamp_ns, messages, strict=True):
                writer.write(connection, int(stamp_ns), raw)
    parameters, gaze = SynchronyParameters(**settings), read_bag(path).gaze
    offline = sliding_streams(gaze[Agent.SELF], gaze[Agent.PARTNER], parameters)

    engine, rows = Engine(parameters), []
    edges = {
        agent: [0, *decode_gaze(messages).stamp_ns.searchsorted(offline.end_ns, "right")]
        for agent, messages in sent.items()
    }
    for window, end_ns in enumerate(offline.end_ns):
        for agent, messages in sent.items():
            engine.add(agent, decode_gaze(messages[slice(*edges[agent][window : window + 2])]))
        rows.append(engine.measure(np.array([end_ns])))
    live = np.concatenate(rows)
    assert np.isfinite(offline.distance).any()
    for name in MEASURES:
        np.testing.assert_allclose(live[name], getattr(offline, name), rtol=1e-6, err_msg=name)
    return offline
