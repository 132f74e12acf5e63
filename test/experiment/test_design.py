import json
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import hri_aif, refusal
from support.designs import FRUIT, write_design

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.design import load_design
from hri_active_inference.experiment.design.orders import williams
from hri_active_inference.experiment.protocol import pair_sessions, session_trials, trial_event
from hri_active_inference.experiment.roster import read_roster
from hri_active_inference.recordings import read_bag
from hri_active_inference.simulation.sessions import simulate_study
from hri_active_inference.values import Agent

BALANCED = [["people", "model"]]
CLEAN = """\
categories: [Früchte, Toys]
objects:
  - {id: "007", category: Früchte, picture: pictures/apple.png, size_m: 0.1, features: [red, round]}
  - {id: "no", category: Toys, difficulty: hard}
conditions:
  - {name: with_bot, partner: bot, swap_categories: true}
"""
AS_TYPED = """\
Categories: Früchte; Toys

Objects:
- ID: 007
  Category: FRÜCHTE
  Picture: Pictures\\Apple.PNG
  Size m: .1
  Features: red, round
- {id: no, category: toys, difficulty: Hard, picture: }
Conditions:
- {Name: With bot, Partner: Bot, Swap categories: Yes}
Questions:
"""
TABLE = """\
Our objects

ID;Category;Difficulty;Picture;Size m;Features
007;früchte;;pictures\\apple.png;0,1;red, round
;;;;;
no;Toys;HARD;;;
"""


def design_of(folder, **changes):
    return load_design({"design": write_design(folder, **changes)})


def roster_of(folder, design, text):
    (folder / "roster.csv").write_text(text)
    return read_roster(folder / "roster.csv", design)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_design_as_people_save_it_gives_the_clean_one(tmp_path, encoding):
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures" / "apple.png").touch()
    (tmp_path / "objects.csv").write_text(TABLE, encoding, newline="\r\n")
    listed = CLEAN[CLEAN.index("objects:") : CLEAN.index("conditions:")]
    read = []
    for text in (CLEAN, AS_TYPED, CLEAN.replace(listed, "objects: objects.csv\n")):
        (tmp_path / "d.yaml").write_text(text, encoding, newline="\r\n")
        design = load_design({"design": str(tmp_path / "d.yaml")})
        objects = [
            item.model_dump() | {"category": design.category(item.category)}
            for item in design.objects
        ]
        read.append(design.model_dump() | {"objects": objects})
    assert read[0] == read[1] == read[2]
    assert [item["id"] for item in read[0]["objects"]] == ["007", "no"]


def one(kind, **keys):
    usual = {"questions": {"id": "q", "text": "?"}}.get(kind) or FRUIT[kind][-1]
    return {kind: [usual | keys]}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"categorys": []}, "no key 'categorys'; did you mean 'categories'"),
        ({"categories": ["a", "b", "c"]}, "must name two"),
        ({"objects": FRUIT["objects"] * 2}, "the object 'apple' is listed 2 times"),
        ({"objects": {"apple": "fruit"}}, "`objects` must be a list"),
        (one("objects", category="veg"), "'veg' is not Fruit or Toys"),
        (one("objects", picture="gone.png"), "there is no file .*gone.png"),
        (one("objects", model="design.yaml"), "must be one of .glb, .gltf"),
        (one("conditions", partner="dog"), "conditions 'model' partner: .*'agent', not 'dog'"),
        (one("conditions", settings={"gama0": 1}), "did you mean 'gamma0'"),
        (one("conditions", settings={"gamma0": -1}), "'gamma0' cannot be"),
        (one("conditions", partner="bot", body="robot"), "are for `partner: agent`"),
        (one("conditions", name="a_take2"), "`take2`"),
        (one("conditions", feedback="correct"), "needs a feedback_s"),
        ({"timing": {"showing_s": "1,5"}}, "'showing_s' cannot be '1,5'"),
        ({"order": ["people"]}, "leaves out the condition 'model'"),
        ({"order": [["people", "modle"]]}, "did you mean 'model'"),
        ({"texts": {"alone": "Take {categry}"}}, "did you mean 'category'"),
        (one("questions", scale=[7, 1]), "lowest, highest"),
        (one("questions", after=["lunch"]), "no condition 'lunch'"),
        ({"format": 2}, "needs a later release"),
    ],
)
def test_a_bad_design_is_refused_with_its_cause(tmp_path, changes, cause):
    with pytest.raises(HriError, match=f"design.yaml: .*{cause}"):
        design_of(tmp_path, **changes)


def test_a_gltf_model_needs_its_buffers_beside_it(tmp_path):
    for uri, cause in (("a%20b.bin", "no file .*a b.bin"), ("../a.bin", "export it as .glb")):
        (tmp_path / "m.gltf").write_text(json.dumps({"buffers": [{"uri": uri}]}))
        with pytest.raises(HriError, match=cause):
            design_of(tmp_path, **one("objects", model="m.gltf"))


def test_a_given_setting_wins_over_a_conditions_timing_and_that_over_the_designs(tmp_path):
    slow = FRUIT["conditions"][1] | {"timing": {"showing_s": 8, "lead_in_s": 2}}
    timing = {"showing_s": 2, "lead_in_s": 1}
    path = write_design(tmp_path, conditions=[FRUIT["conditions"][0], slow], timing=timing)
    design = load_design({"design": path, "lead_in_s": 10})
    assert [(c.timing.showing_s, c.timing.lead_in_s) for c in design.conditions] == [
        (2, 10),
        (8, 10),
    ]
    with pytest.raises(HriError, match="easy_kitchen cannot apply"):
        load_design({"design": path, "easy_kitchen": ["pot"]})


@given(st.integers(1, 9))
def test_balanced_orders_even_out_places_and_neighbours(count):
    orders = williams("abcdefghi"[:count])
    places = Counter(place for order in orders for place in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(neighbours)) == (count**2, count * (count - 1))
    assert len({*places.values(), *neighbours.values()}) == 1


def test_each_order_meets_both_categories(tmp_path):
    rows = "".join(f"{n},a{n},b{n}\n" for n in range(4))
    pairs = roster_of(tmp_path, design_of(tmp_path, order=BALANCED), "pair,first,second\n" + rows)
    assert len({(pair.order, pair.category) for pair in pairs}) == 4


def test_a_rosters_order_is_used_and_its_other_columns_are_carried(tmp_path):
    design = load_design()
    text = 'Pair,First,Second,Order,Group,First age,Second age\nx,a,b,"Human, bot",007,31,45\n'
    (pair,) = roster_of(tmp_path, design, text)
    plans = pair_sessions(pair, design)
    assert [plan.condition for plan in plans[4:]] == ["human", "bot", "bot"]
    human, with_bot = (
        trial_event(plan, session_trials("", plan, design)[0], 1).labels for plan in plans[4::2]
    )
    assert (human["order"], human["roster.group"], human["roster.first_age"]) == ("5", "007", "31")
    assert (human["roster.age"], human["partner_roster.age"]) == ("31", "45")
    assert (with_bot["order"], with_bot["roster.age"]) == ("7", "45")


def test_an_order_that_is_not_understood_is_refused_unless_it_can_only_be_a_note(tmp_path):
    head, balanced = "pair,first,second,order\nx,a,b,", design_of(tmp_path, order=BALANCED)
    assert roster_of(tmp_path, balanced, head + "2\n")[0].order == ("model", "people")
    assert roster_of(tmp_path, load_design(), head + "2\n")[0].columns == {"order": "2"}
    for design, cell in ((balanced, "3"), (balanced, "AB"), (load_design(), "human_first")):
        with pytest.raises(HriError, match=f"line 2: the order '{cell}' is not understood"):
            roster_of(tmp_path, design, f"{head}{cell}\n")


def test_people_come_singly_to_a_design_with_no_human_partner(tmp_path):
    design = design_of(tmp_path, **one("conditions"))
    (pair,) = roster_of(tmp_path, design, "pair,first\nx,ann\n")
    assert [plan.name for plan in pair_sessions(pair, design)] == ["x_ann_model"]


@pytest.mark.parametrize("model", ["dual_layer", "concept"])
def test_a_simulated_agent_learns_what_is_left_to_it(tmp_path, model):
    path = write_design(tmp_path, **one("conditions", settings={"model": model}))
    config = {"design": path, "showings": 10, "person_lapse": 0}
    right = []
    for session in simulate_study(10, 1, config, gaze=False):
        assert not session.recording.gaze
        takers = {touch.event_id: touch.who for touch in session.recording.touches}
        late = session.recording.events[-6:]
        right += [takers.get(event.event_id) is Agent(event.labels["owner"]) for event in late]
        assert late[0].labels["agent.model"] == model
    assert sum(right) > 0.9 * len(right)


def test_leaving_out_gaze_changes_no_trial_of_the_papers_study():
    quick, whole = (simulate_study(1, 2, {"simulated_rate_hz": 20}, gaze=g) for g in (False, True))
    assert [s.recording.touches for s in quick] == [s.recording.touches for s in whole]


def test_simulate_takes_a_design_with_a_balanced_order(tmp_path):
    path = write_design(tmp_path, order=BALANCED, timing={"lead_in_s": 4})
    hri_aif("simulate", "--design", path, "--pairs", 2, "--jobs", 1, "--out", tmp_path / "bags")
    firsts = {bag.name: read_bag(bag).events[0].labels for bag in tmp_path.glob("bags/pair*")}
    assert [name for name in sorted(firsts) if firsts[name]["order"] == "1"] == [
        "pair01_people",
        "pair02_p03_model",
    ]
    assert {labels["category"] for labels in firsts.values()} == {"Fruit", "Toys"}
    assert "No such file" in refusal("simulate", "--design", "gone.yaml", "--out", tmp_path / "x")
