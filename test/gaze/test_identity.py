import numpy as np
import pytest

from hri_active_inference.gaze.faces import PartnerFace
from hri_active_inference.gaze.identity import PartnerIdentity
from hri_active_inference.stamps import to_ns


def switches(*steps, refused=()):
    """A step is a partner id that the user gives, or a time, a face and perhaps a person."""
    identity, made = PartnerIdentity(to_ns(5)), []
    for step in steps:
        if isinstance(step, str):
            identity.told(step)
        else:
            identity.see(to_ns(step[0]), *step[1:])
        while (wanted := identity.wanted) is not None:
            identity.switched(wanted, succeeded=wanted not in refused)
            if wanted not in refused:
                identity.told(wanted)
                made.append(wanted)
    return made


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["p01", (10, "a"), (12, "b"), (30, "b")], []),
        (["p01", (10, "a"), (16, "b"), (17, "b")], [""]),
        (["", (10, "a"), (16, "b"), (30, "c")], ["", ""]),
        (["p01", (10, "a"), "p02", (60, "b"), (70, "c")], [""]),
        (["", (10, "a"), (11, "a", "anna"), (12, "b", "ben"), (30, "c", "ben")], ["anna", "ben"]),
        (["p01", (10, "a", "anna"), (20, "b"), (21, "b", "anna")], ["", "p01"]),
        (["p01", (10, "a", "anna"), (20, "b", "ben")], ["ben"]),
        (["p01", (10, "a"), (20, "b"), (21, "b", "ben")], ["", "ben"]),
        (["", (10, "a", "anna"), "", (11, "a", "anna")], ["anna"]),
        ([(9, "a", "anna"), "p01", (10, "a", "anna")], []),
    ],
)
def test_whose_beliefs_apply(steps, expected):
    assert switches(*steps) == expected


def test_a_person_whose_beliefs_cannot_be_had_is_a_stranger():
    steps = "", (10, "a", "anna"), (11, "b", "ben")
    assert switches(*steps, refused=["ben"]) == ["anna", ""]


def test_once_the_partner_has_walked_off_the_next_may_take_their_seat():
    seat, beside, door = np.array([(1.0, 0, 0), (1.0, 0.6, 0), (3.0, 1, 0)])
    partner = PartnerFace()
    for place in [seat] * 300 + [door] * 10:
        partner.choose({"a": place, "b": beside})
        partner.choose({"a": place})
    assert partner.choose({"b": seat}) is None
    partner.vacate()
    assert partner.choose({"b": beside}) is None
    assert partner.choose({"b": seat}) == "b"
