import numpy as np
import pytest

from lessonlens.discovery.clustering import is_right
from lessonlens.discovery.refining import moved_by_other_sources, with_oversized_split
from lessonlens.networks.stna import UNLABELLED
from lessonlens.perception.encoder import unit


def classes(sizes):
    """The last two look alike and start as one cluster. Half of each of the others is labelled."""
    truth, count = np.repeat(np.arange(len(sizes)), sizes), len(sizes)
    centres = np.eye(16)[:count]
    centres[-1] = centres[-2] + 0.4 * centres[-1]
    vectors = unit(centres[truth] + 0.03 * np.random.default_rng(0).normal(size=(len(truth), 16)))
    labels = np.where((truth < count - 2) & (np.arange(len(truth)) % 2 == 0), truth, UNLABELLED)
    return vectors, np.minimum(truth, count - 2), labels, truth


def test_a_category_twice_the_size_of_even_known_ones_is_halved():
    vectors, clusters, labels, truth = classes([30] * 6)
    assert is_right(with_oversized_split(vectors, clusters, labels), truth).all()


@pytest.mark.parametrize("sizes", [[8, 20, 45, 50, 30, 30], [30, 30, 30, 30, 57, 3], [30, 30, 30]])
def test_it_stays_whole_beside_uneven_or_too_few_known_ones_or_if_only_strays_would_part(sizes):
    vectors, clusters, labels, _ = classes(sizes)
    assert (with_oversized_split(vectors, clusters, labels) == clusters).all()


def test_near_copies_in_a_wrong_cluster_are_moved_and_a_behaviour_of_one_source_stays():
    rng = np.random.default_rng(0)
    sources, truth = np.arange(240) // 10, np.arange(240) // 10 % 2
    truth[-10:] = 2
    features = unit(np.eye(32)[truth] + 0.1 * rng.normal(size=(24, 32))[sources])
    clusters = np.where(sources == 0, 1, truth)
    clusters[[20, 40]] = 2
    assert (moved_by_other_sources(features, clusters, np.full(240, UNLABELLED), sources) == truth).all()
