import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lessonlens.recognition.motion import pace, with_motion
from lessonlens.recognition.smoothing import runs, steady

SEEDS = st.integers(0, 10_000)


def noise(seed):
    rng = np.random.default_rng(seed)
    return rng.dirichlet(np.full(4, rng.choice([0.1, 1, 10])), 60)


@given(SEEDS, st.integers(0, 54))
def test_a_label_that_leads_for_six_steps_is_kept_however_narrowly(seed, start):
    probabilities = noise(seed)
    probabilities[start : start + 6] = [0.251, 0.25, 0.25, 0.249]
    assert 0 in steady(probabilities)[start : start + 6]


@given(SEEDS)
def test_no_label_lasts_for_only_one_step(seed):
    assert min(run.stop - run.start for run in runs(steady(noise(seed)))) > 1


@given(st.lists(st.integers(0, 2), min_size=1))
def test_runs_cover_the_values_and_neighbours_differ(values):
    found = [values[run] for run in runs(np.array(values))]
    assert [value for run in found for value in run] == values
    assert all(len(set(run)) == 1 for run in found)
    assert np.diff([run[0] for run in found]).all()


def test_an_arm_that_reaches_out_is_no_step_but_coming_nearer_is():
    times, box = np.arange(5.0), np.array([100, 50, 130, 150])
    assert pace(times, box + times[:, None] * [0, 0, 20, 0], times).max() == 0
    assert pace(times, box + times[:, None] * [-2, -1, 2, 13], times)[2] > 0.2


def test_wide_sweeps_at_the_board_turn_writing_into_erasing():
    labels = ("explaining", "writing", "erasing")
    actions = with_motion(np.tile([0.1, 0.7, 0.2], (2, 1)), labels, np.zeros(2), np.array([0.1, 0.9]))
    assert actions.argmax(axis=1).tolist() == [1, 2]
    assert np.allclose(actions.sum(axis=1), 1)
