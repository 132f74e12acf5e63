from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.experiment.attempts import Attempts, set_aside
from hri_active_inference.experiment.design import load_design
from hri_active_inference.experiment.presenter import Presenter
from hri_active_inference.experiment.protocol import Pair, pair_sessions, session_trials
from hri_active_inference.experiment.roster import read_roster
from hri_active_inference.parameters import load_config
from hri_active_inference.parameters.experiment import ProtocolParameters, TaskParameters
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.stamps import to_ns

PAPER = load_design()


def sessions_of(**settings):
    design = load_design(settings)
    return pair_sessions(Pair("x", "ann", "bob", "kitchen", design.orders[0]), design)


SESSIONS = sessions_of()
HUMAN = SESSIONS[-1]


def test_sessions_come_in_the_papers_order_and_categories_swap_before_the_last():
    assert [(s.condition, s.participant, s.partner, s.category, s.seat) for s in SESSIONS] == [
        ("practice", "ann", "", "", 1),
        ("practice", "bob", "", "", 2),
        ("individual", "ann", "", "kitchen", 1),
        ("individual", "bob", "", "garage", 2),
        ("bot", "ann", "bot", "kitchen", 1),
        ("bot", "bob", "bot", "garage", 2),
        ("human", "ann", "bob", "garage", 1),
    ]
    mirrored = HUMAN.seen_by_partner()
    assert (mirrored.name, mirrored.participant, mirrored.category) == ("x_human", "bob", "kitchen")


@given(st.integers(0, 1000))
def test_a_session_shows_twelve_objects_with_each_handle(seed):
    timing = HUMAN.rules.timing.model_copy(update={"order_seed": seed})
    plan = replace(HUMAN, rules=HUMAN.rules.model_copy(update={"timing": timing}))
    trials = session_trials("a", plan, PAPER)
    assert len({(trial.item.id, trial.handle) for trial in trials}) == len(trials) == 24
    assert list(Counter((t.category, t.item.difficulty) for t in trials).values()) == [6] * 4
    assert all(1.2 <= trial.waiting_s <= 1.8 for trial in trials)
    assert trials != session_trials("b", plan, PAPER)


def test_practice_has_eight_trials_or_is_left_out():
    assert len(session_trials("", SESSIONS[0], PAPER)) == 8
    assert len(sessions_of(practice_trials=0)) == 5
    assert len(session_trials("", sessions_of(practice_trials=30)[0], PAPER)) == 30


def test_the_packaged_protocols():
    assert load_design(load_config(CONFIG_DIR / "study.yaml")) == PAPER
    assert load_design(ProtocolParameters().model_dump()) == PAPER
    assert [
        (o.id, o.difficulty, o.category) for o in PAPER.objects
    ] == ProtocolParameters().objects()
    settings = load_config(CONFIG_DIR / "tabletop.yaml")
    plan = sessions_of(**settings)[-1]
    table, trials = plan.rules.timing, session_trials("", plan, load_design(settings))
    assert table.lead_in_s + sum(trial.waiting_s + table.showing_s for trial in trials) < 60
    assert len({(trial.item.id, trial.pose.position) for trial in trials}) == 4
    assert len({trial.pose.position for trial in trials}) == 4


@pytest.mark.parametrize(
    ("group", "values", "cause"),
    [
        (ProtocolParameters, {"hard_garage": ["kettle"]}, "'kettle' is listed 2 times"),
        (ProtocolParameters, {"showings": 10**9}, "1 to 10000 trials"),
        (ProtocolParameters, {"easy_garage": ["x" * 300]}, "200 characters"),
        (TaskParameters, {"roster": "r.csv"}, "needs study_dir"),
    ],
)
def test_an_impossible_protocol_is_refused(group, values, cause):
    with pytest.raises(ParameterError, match=cause):
        group(**values)


@given(st.lists(st.tuples(st.floats(0.001, 2), st.booleans()), max_size=60))
def test_however_it_is_paused_each_trial_is_shown_once_after_a_whole_wait(steps):
    trials = session_trials("", SESSIONS[0], PAPER)
    presenter, now_ns, shown, free_ns = Presenter(trials, HUMAN.rules.timing, 0), 0, [], to_ns(10)
    for step_s, pausing in [*steps, *[(0.1, False)] * 600]:
        now_ns += to_ns(step_s)
        presenter.pausing = pausing
        if pausing:
            free_ns = max(free_ns, now_ns)
        if trial := presenter.advance(now_ns):
            planned = trials[len(shown)]
            assert now_ns - free_ns >= to_ns(planned.waiting_s)
            assert trial.waiting_s >= planned.waiting_s
            shown.append(replace(trial, waiting_s=planned.waiting_s))
            free_ns = now_ns + to_ns(3)
    assert (shown, presenter.phase) == (trials, "over")


def test_feedback_and_breaks_come_between_trials_and_no_break_after_the_last():
    plan = sessions_of(feedback_s=0.5, break_every=2, practice_trials=4)[0]
    presenter, phases = Presenter(session_trials("", plan, PAPER), plan.rules.timing, 0), []
    while presenter.phase != "over":
        presenter.advance(presenter.until_ns)
        phases.append(presenter.phase)
    two = ["waiting", "showing", "feedback"] * 2
    assert phases == [*two, "break", *two, "lead_out", "over"]


def test_a_study_goes_on_where_its_bags_end(tmp_path):
    attempts = Attempts(tmp_path, SESSIONS)
    assert attempts.upcoming().name == "x_ann_practice"
    for name in ("x_ann_practice", "x_bob_practice_take2"):  # the first attempt was deleted
        (tmp_path / name).mkdir()
    set_aside(tmp_path / "x_bob_practice_take2", "sneezed")
    assert attempts.upcoming("x").name == "x_bob_practice_take3"
    assert attempts.upcoming("x_human").name == "x_human"
    with pytest.raises(HriError, match="every session of x_ann_practice is finished"):
        attempts.upcoming("x_ann_practice")
    with pytest.raises(HriError, match="no such pair or session"):
        attempts.upcoming("y")


@pytest.mark.parametrize(
    "text",
    [
        "pair,first,second,category\n01,007,P_2,kitchen\n02,Zoë,4,garage\n",
        "\ufeffOur study\r\n\r\nPair;First;Second;Category\r\n01; 007;P_2;Kitchen\r\n;;;\r\n"
        "02;Zoë;4;\r\n",
        "second\tfirst\tpair\tnotes\nP_2\t007\t01\tlate\n4\tZoë\t02\t\n",
    ],
)
def test_a_roster_as_people_save_it(tmp_path, text):
    (tmp_path / "r.csv").write_bytes(text.encode())
    pairs = read_roster(tmp_path / "r.csv", PAPER)
    assert [(pair.name, pair.first, pair.second, pair.category) for pair in pairs] == [
        ("01", "007", "P_2", "kitchen"),
        ("02", "Zoë", "4", "garage"),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "lists no pair"),
        ("a,p1,p2,\nb,P1,p3,\n", "line 3: the person 'P1' is on line 2 already"),
        ("a,p1,p2,\na,p3,p4,\n", "line 3: the pair 'a'"),
        ("a_b,c,d,\na,b_c,e,\n", "line 3: the session name 'a_b_c_practice'"),
        ("a,p1,,\n", "line 2: '' cannot name a person"),
        ("../a,p1,p2,\n", "cannot name a pair"),
        ("a,p1,Bot,\n", "the bot's id"),
        ("a,agent,p2,\n", "the agent's id"),
        ("a,p1,p2,garden\n", "'garden' is not kitchen or garage"),
    ],
)
def test_a_bad_roster_is_refused_with_its_place(tmp_path, rows, cause):
    (tmp_path / "r.csv").write_text("pair,first,second,category\n" + rows)
    with pytest.raises(HriError, match=f"r.csv: .*{cause}"):
        read_roster(tmp_path / "r.csv", PAPER)


def test_the_sample_roster_and_a_table_that_is_none(tmp_path):
    assert [pair.name for pair in read_roster(CONFIG_DIR / "roster.csv", PAPER)] == [
        "pair01",
        "pair02",
    ]
    (tmp_path / "r.csv").write_text("pair,who\na,b\n")
    with pytest.raises(HriError, match="no column 'first'"):
        read_roster(tmp_path / "r.csv", PAPER)
