import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.curves import evaluate_vectors
from elapse.engine.evaluation.pairs import fold_accuracy
from elapse.engine.matching import wording
from elapse.engine.matching.calibration import shipped_calibration
from elapse.engine.matching.features import Features
from elapse.engine.matching.ranking import BETA, Likeness, Ranker, fused


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def features(codes):
    return Features(unit(codes), np.full(len(codes), 30.0), np.zeros(len(codes), bool))


def test_fusion_matches_a_worked_value():
    expected = (0.2 * np.exp(0.2 * BETA) + 0.6 * np.exp(0.6 * BETA)) / (
        np.exp(0.2 * BETA) + np.exp(0.6 * BETA)
    )
    assert fused(np.array([[0.2, 0.6, 0.3]]), np.array([0, 2])) == pytest.approx([expected, 0.3])


@given(st.floats(0, 100), st.floats(0, 100), st.booleans(), st.floats(0, 1))
def test_rates_fall_as_scores_rise_and_never_claim_zero(first, second, hard, adaptation):
    scores, conditions = np.linspace(-1, 1, 41), (np.array(first), np.array(second), np.array(hard))
    rates, rarer = shipped_calibration().false_match_rates(scores, *conditions, adaptation)
    assert np.all(np.diff(rates) <= 0)
    assert rates[0] > 0.99
    assert 0 < rates[-1] < 0.01
    assert rarer[-1]
    assert not rarer[20]


def test_the_same_score_means_less_between_small_children():
    ages = np.array([2, 45])
    (child, adult), _ = shipped_calibration().false_match_rates(
        np.full(2, 0.25), ages, ages, np.zeros(2, bool), 0
    )
    assert child > 3 * adult


@pytest.mark.parametrize(("own", "strangers"), [(1, 0), (1, 9), (300, 2), (1, 5000)])
def test_the_right_person_wins_in_any_gallery(own, strangers):
    rng = np.random.default_rng(0)
    same = rng.normal(size=256) + 0.6 * rng.normal(size=(own + 1, 256))
    gallery = features(np.vstack([same[1:], rng.normal(size=(strangers, 256))]))
    # Nobody has said that the first faces are one person.
    ranker = Ranker(gallery, np.arange(len(gallery)))
    ranked = ranker.rank(features(same[:1]), 10_000, np.ones(len(gallery), bool))
    assert len(ranked) == len(gallery)
    assert {face for face, _ in ranked[:own]} == set(range(own))
    assert ranked[0][1].false_match_rate < 1e-3


def test_evaluation_agrees_with_counting_every_pair():
    rng = np.random.default_rng(1)
    labels = rng.integers(12, size=60)
    vectors = unit(rng.normal(size=(12, 16))[labels] + 1.2 * rng.normal(size=(60, 16)))
    scores, same, upper = (
        vectors @ vectors.T,
        labels[:, None] == labels,
        np.tri(60, k=-1, dtype=bool),
    )
    genuine, impostor = scores[same & upper], scores[~same & upper]
    result = evaluate_vectors(vectors, labels)
    assert (result.genuine_pairs, result.impostor_pairs) == (len(genuine), len(impostor))
    assert result.auc == pytest.approx((genuine[:, None] > impostor).mean(), abs=1e-3)
    assert (genuine < np.quantile(impostor, 1 - result.eer)).mean() == pytest.approx(
        result.eer, abs=0.01
    )
    hits = same[np.arange(60), (scores - 9 * np.eye(60)).argmax(1)]
    assert result.rank1 == pytest.approx(hits[same.sum(1) > 1].mean())
    assert result.tar_at(1e-5) is None


@pytest.mark.parametrize("labels", [[], [1, 1], [1, 2]])
def test_evaluation_says_what_it_needs(labels):
    with pytest.raises(ElapseError, match="two named people"):
        evaluate_vectors(np.ones((len(labels), 4)), np.array(labels))


def test_each_fold_is_judged_at_the_other_folds_threshold():
    scores, same = np.array([0.1, 0.3, 0.5, 0.9]), np.array([False, True, False, True])
    assert fold_accuracy(scores, same, np.array([1, 1, 2, 2])) == 0.5
    assert fold_accuracy(same + scores / 9, same, np.array([1, 1, 2, 2])) == 1


def test_a_candidate_stands_out_only_for_the_gallery_size():
    likeness = Likeness(0.4, 1e-3, False, 10, 0.5)
    assert wording.search_summary(likeness, 10).startswith("The first candidate stands out")
    assert "No candidate stands out: in a gallery of 5,000, about 5 " in wording.search_summary(
        likeness, 5000
    )
    assert wording.one_in(Likeness(0.9, 1 / 2345, True, 0, 0)) == "rarer than 1 in 2,300"
