"""The rows of STNA's fault table that concern the network. tests/discovery holds the others."""

import pytest
import torch

from lessonlens.networks.stna import (
    UNLABELLED,
    Bank,
    ResidualHead,
    StnaOptions,
    contrastive_loss,
    kept_neighbours,
    prototypes,
    stna_loss,
)

U = UNLABELLED
ORTHOGONAL = torch.eye(2)[:, None].repeat(1, 2, 1)  # two samples, each with two identical views


def kept(own, theirs, similarities=None, rule="majority"):
    similarities = torch.tensor([similarities or [1.0] * len(theirs)])
    return kept_neighbours(torch.tensor([own]), torch.tensor([theirs]), similarities, rule)[0].int().tolist()


@pytest.mark.parametrize(("rule", "expected"), [("majority", 0.999), ("literal", 0.894)])
def test_s1_one_labelled_neighbour_does_not_pull_a_new_sample_into_its_class(rule, expected):
    bank = Bank(torch.tensor([[1.0, 0]] * 7 + [[0.6, 0.8]]), torch.tensor([U] * 7 + [0]), torch.arange(8))
    shifted = bank.prototypes_of(torch.eye(2)[:1], torch.tensor([U]), torch.tensor([9]), StnaOptions(filter=rule))
    assert shifted[0, 0] == pytest.approx(expected, abs=1e-3)


def test_s1_only_a_strict_majority_drops_the_unlabelled():
    assert kept(U, [0] * 5 + [U, U, 1]) == [1] * 5 + [0] * 3
    assert kept(U, [0] * 4 + [U, U, U, 1]) == [1] * 7 + [0]
    assert kept(1, [0] * 5 + [U, U, 1]) == [0] * 5 + [1] * 3
    assert kept(1, [0, U, 1], rule="none") == [1, 1, 1]


def test_s1_ties_go_to_the_nearer_label_and_then_to_the_lower():
    assert kept(U, [0, 1, U], [0.5, 0.9, 0.1]) == [0, 1, 1]
    assert kept(U, [1, 0, U]) == [0, 1, 1]


def test_s2_alpha_mixes_and_beta_scales_only_the_supervised_loss():
    torch.manual_seed(0)
    views, shifted = torch.nn.functional.normalize(torch.randn(2, 4, 2, 8), dim=-1)
    assert torch.allclose(prototypes(views[:, 0], shifted, torch.ones(4, 2, dtype=bool), 0), views[:, 0], atol=1e-6)
    without, with_it = (stna_loss(views, shifted, torch.tensor([0, 1, 0, U]), StnaOptions(beta=b)) for b in (0, 0.6))
    supervised = contrastive_loss(views[:3].flatten(0, 1), torch.tensor([0, 0, 1, 1, 0, 0]), 0.07)
    assert float(with_it - without) == pytest.approx(0.6 * float(supervised), abs=1e-5)


def test_s5_the_supervised_loss_counts_positives_in_its_denominator():
    assert contrastive_loss(ORTHOGONAL.flatten(0, 1), torch.tensor([0, 0, 1, 1]), 0.07) == pytest.approx(0, abs=1e-4)
    for labels in ([0, 0], [U, U]):
        assert stna_loss(ORTHOGONAL, ORTHOGONAL, torch.tensor(labels), StnaOptions()).isfinite()


def test_s6_the_prototype_loss_includes_the_positive():
    assert stna_loss(ORTHOGONAL, ORTHOGONAL, torch.tensor([U, U]), StnaOptions()) == pytest.approx(0.036, abs=1e-3)


def test_s7_no_sample_is_its_own_neighbour_and_one_without_any_stays_put():
    vectors, sources = torch.eye(2), torch.arange(2)
    free = Bank(vectors, torch.tensor([U, U]), sources)
    assert torch.allclose(free.prototypes_of(*free, StnaOptions()), torch.full((2, 2), 0.5**0.5))
    opposed = Bank(vectors, torch.tensor([0, 1]), sources)
    assert torch.equal(opposed.prototypes_of(*opposed, StnaOptions(alpha=1)), vectors)


@pytest.mark.parametrize("width", [384, 768])
def test_s9_the_untrained_head_gives_the_frozen_features(width):
    features = torch.randn(3, 2, width)
    assert torch.equal(ResidualHead(width)(features), torch.nn.functional.normalize(features, dim=-1))
