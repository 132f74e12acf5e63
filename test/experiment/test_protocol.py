from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.experiment.attempts import Attempts, set_aside
from hri_active_inference.experiment.presenter import Presenter
from hri_active_inference.experiment.protocol import Pair, pair_sessions, session_trials
from hri_active_inference.experiment.roster import read_roster
from hri_active_inference.parameters import load_config
from hri_active_inference.parameters.experiment import ProtocolParameters, TaskParameters
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.stamps import to_ns

PAPER = ProtocolParameters()
SESSIONS = pair_sessions(Pair("x", "ann", "bob"), PAPER)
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
    trials = session_trials("a", HUMAN, ProtocolParameters(order_seed=seed))
    assert len({(trial.object_id, trial.handle) for trial in trials}) == len(trials) == 24
    assert list(Counter((t.category, t.difficulty) for t in trials).values()) == [6] * 4
    assert all(1.2 <= trial.waiting_s <= 1.8 for trial in trials)
    assert trials != session_trials("b", HUMAN, ProtocolParameters(order_seed=seed))


def test_practice_has_eight_trials_or_is_left_out():
    assert len(session_trials("", SESSIONS[0], PAPER)) == 8
    assert len(pair_sessions(Pair("x", "a", "b"), ProtocolParameters(practice_trials=0))) == 5


def test_the_packaged_protocols():
    assert ProtocolParameters(**load_config(CONFIG_DIR / "study.yaml")) == PAPER
    table = ProtocolParameters(**load_config(CONFIG_DIR / "tabletop.yaml"))
    trials = session_trials("", HUMAN, table)
    assert table.lead_in_s + sum(trial.waiting_s + table.showing_s for trial in trials) < 60
    assert len({(trial.object_id, trial.pose.position) for trial in trials}) == 4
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
    presenter, now_ns, shown, free_ns = Presenter(trials, PAPER, 0), 0, [], to_ns(10)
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
    expected = [Pair("01", "007", "P_2", "kitchen"), Pair("02", "Zoë", "4", "garage")]
    assert read_roster(tmp_path / "r.csv") == expected


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "lists no pair"),
        ("a,p1,p2,\nb,P1,p3,\n", "line 3: the person 'P1' is on line 2 already"),
        ("a,p1,p2,\na,p3,p4,\n", "line 3: the pair 'a'"),
        ("a_b,c,d,\na,b_c,e,\n", "line 3: the session name 'a_b_c'"),
        ("a,p1,,\n", "line 2: '' cannot name a person"),
        ("../a,p1,p2,\n", "cannot name a pair"),
        ("a,p1,Bot,\n", "the bot's id"),
        ("a,p1,p2,garden\n", "'garden' is not kitchen or garage"),
    ],
)
def test_a_bad_roster_is_refused_with_its_place(tmp_path, rows, cause):
    (tmp_path / "r.csv").write_text("pair,first,second,category\n" + rows)
    with pytest.raises(HriError, match=f"r.csv: .*{cause}"):
        read_roster(tmp_path / "r.csv")


def test_the_sample_roster_and_a_table_that_is_none(tmp_path):
    assert [pair.name for pair in read_roster(CONFIG_DIR / "roster.csv")] == ["pair01", "pair02"]
    (tmp_path / "r.csv").write_text("pair,who\na,b\n")
    with pytest.raises(HriError, match="no column 'first'"):
        read_roster(tmp_path / "r.csv")
