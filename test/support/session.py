"""A session on a bench: times in seconds, and windows made to order."""

from hri_active_inference import inference
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session import Session
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.values import (
    Agent,
    Intention,
    ObjectEvent,
    Outcome,
    Settings,
    Touch,
    TouchSensing,
)

HOP_NS, ALLOWANCE_NS = to_ns(0.04), to_ns(0.1)


def window_closed_by(stamp_ns, value=0.8, seen_until_ns=float("inf")):
    end_ns = (stamp_ns - ALLOWANCE_NS) // HOP_NS * HOP_NS
    return Window(
        end_ns - to_ns(3),
        end_ns,
        end_ns + ALLOWANCE_NS,
        HOP_NS,
        Status.OK,
        value,
        partner_seen_ns=seen_until_ns and min(end_ns, seen_until_ns),
    )


def event(at_s, event_id, object_id="cup", duration_s=3.0, **fields):
    return ObjectEvent(to_ns(at_s), event_id, object_id, to_ns(duration_s), **fields)


def touch(at_s, event_id, who=Agent.PARTNER):
    return Touch(to_ns(at_s), event_id, who)


def blank_beliefs(partner_id=""):
    return inference.dump_beliefs(inference.model_from(ModelParameters()), partner_id)


class Bench:
    def __init__(self, windows=window_closed_by, reported=True, begun_s=0.0, **parameters):
        self.outputs, self.refused = [], []
        self.session = Session(
            Settings(to_ns(begun_s), "inference", 1, "", parameters),
            windows=windows,
            refuse=lambda cause, text: self.refused.append(cause),
        )
        self.submit(TouchSensing(0, "bench", reported))

    def submit(self, *values, at_s=None):
        """Returns the last output, if these inputs gave one."""
        before = len(self.outputs)
        for value in values:
            now_ns = value.stamp_ns if at_s is None else to_ns(at_s)
            self.outputs += self.session.submit(value, now_ns)
        return self.outputs[-1] if len(self.outputs) > before else None

    def advance(self, to_s):
        outputs = self.session.advance(to_ns(to_s))
        self.outputs += outputs
        return outputs

    @property
    def intentions(self):
        return [output for output in self.outputs if isinstance(output, Intention)]

    @property
    def outcomes(self):
        return [output for output in self.outputs if isinstance(output, Outcome)]
