import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elapse.engine.matching import scoring, wording
from elapse.engine.matching.calibration import Likeness
from elapse.engine.matching.features import Features
from elapse.engine.matching.index import Index
from elapse.engine.matching.poses.branches import REPRESENTATIONS, Branches, shipped_branches
from elapse.engine.matching.ranking import BETA, SHORT_LIST, Ranker, fused
from elapse.engine.matching.recognisers.recogniser import aim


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
    rates, rarer = aim().calibration.false_match_rates(scores, *conditions, adaptation)
    assert np.all(np.diff(rates) <= 0)
    assert rates[0] > 0.99
    assert 0 < rates[-1] < 0.01
    assert rarer[-1]
    assert not rarer[20]


def test_the_same_score_means_less_between_small_children():
    ages = np.array([2, 45])
    (child, adult), _ = aim().calibration.false_match_rates(
        np.full(2, 0.25), ages, ages, np.zeros(2, bool), 0
    )
    assert child > 3 * adult


@pytest.mark.parametrize(("own", "strangers"), [(1, 0), (1, 9), (300, 2), (1, 5000)])
def test_the_right_person_wins_in_any_gallery(own, strangers):
    rng = np.random.default_rng(0)
    same = rng.normal(size=256) + 0.6 * rng.normal(size=(own + 1, 256))
    gallery = features(np.vstack([same[1:], rng.normal(size=(strangers, 256))]))
    # Nobody has said that the first faces are one person.
    ranker = Ranker(aim(), gallery, np.arange(len(gallery)))
    ranked = ranker.rank(features(same[:1]), 10_000, np.ones(len(gallery), bool))
    assert len(ranked) == len(gallery)
    assert {face for face, _ in ranked[:own]} == set(range(own))
    assert ranked[0][1].false_match_rate < 1e-3


@pytest.mark.parametrize("photos_each", [1, 7])
def test_a_large_gallery_ranks_as_a_small_one_does(monkeypatch, photos_each):
    rng = np.random.default_rng(0)
    gallery, probe = features(rng.normal(size=(9000, 256))), features(rng.normal(size=(2, 256)))
    people = np.arange(len(gallery)) // photos_each
    allowed = np.arange(people[-1] + 1) % 3 > 0
    exact = Ranker(aim(), gallery, people).rank(probe, 20, allowed)
    monkeypatch.setattr("elapse.engine.matching.ranking.MANY", 100)
    indexed = Ranker(aim(), gallery, people).rank(probe, 20, allowed)
    assert [face for face, _ in indexed] == [face for face, _ in exact]
    assert [x.score for _, x in indexed] == pytest.approx([x.score for _, x in exact], abs=1e-5)
    assert all(allowed[people[face]] for face, _ in indexed)


def test_the_short_list_is_reranked_whatever_is_asked_for():
    rng = np.random.default_rng(0)
    ranker = Ranker(aim(), features(rng.normal(size=(400, 256))), np.arange(400))
    probe, everyone = features(rng.normal(size=(1, 256))), np.ones(400, bool)
    last_listed = ranker.rank(probe, SHORT_LIST, everyone)[-1][0]

    def rescore(faces, scores):
        assert len(faces) == SHORT_LIST
        return np.where(faces == last_listed, 0.9, scores)

    for top in (1, 400):
        assert ranker.rank(probe, top, everyone, rescore)[0][0] == last_listed


def test_pca_adaptation_keeps_95_percent_of_the_variance():
    spreads = np.sqrt([60, 30, 6, 3, 1])
    codes = 5 + np.random.default_rng(0).normal(size=(20_000, 5)) * spreads
    assert scoring.pca_adapted(codes).shape == (20_000, 3)


def test_power_normalisation_matches_a_worked_value():
    assert scoring.power_normalised(np.array([[9.0, -16]]))[0] == pytest.approx([0.6, -0.8])


def test_only_like_is_compared_with_like():
    sources = scoring.unit(np.random.default_rng(0).normal(size=(3, 5, 256)))
    branches = shipped_branches()
    faces = branches.posed(sources, np.array([False, False, True]))
    scores = dict(zip(REPRESENTATIONS, branches.scores(faces[:1], faces[1:]), strict=True))
    assert np.isnan(scores["frontal"][0]).tolist() == [False, True]
    assert np.isnan(scores["profile"]).all()
    (frontal, across), photo = branches.fused(faces[:1], faces[1:])[0], scores["all"][0]
    assert frontal == pytest.approx(sources[0, 0] @ sources[1, 0], abs=1e-5)
    assert across != pytest.approx(photo[1])


def test_the_papers_fusion_matches_a_worked_value():
    count = len(REPRESENTATIONS)
    offsets = np.column_stack([np.zeros(count), np.arange(count) / 10])
    branches = Branches(np.ones((count, 258, 256)), offsets, np.zeros(count + 1))
    face = branches.posed(np.ones((1, 5, 256)), np.array([False]))
    expected = (0.4 * np.exp(4) + 0.5 * np.exp(5)) / (np.exp(4) + np.exp(5))
    fusion = branches.fused_as_published(face, face, ("profile", "yaw0", "yaw45"))
    assert fusion.item() == pytest.approx(expected)


def test_a_candidate_stands_out_only_for_the_gallery_size():
    likeness = Likeness(0.4, 1e-3, False, 10, 0.5)
    assert wording.search_summary(likeness, 10).startswith("The first candidate stands out")
    assert "No candidate stands out: in a gallery of 5,000, about 5 " in wording.search_summary(
        likeness, 5000
    )
    assert wording.one_in(Likeness(0.9, 1 / 2345, True, 0, 0)) == "rarer than 1 in 2,300"


@pytest.mark.parametrize("width", [50, 256])
def test_the_index_scores_codes_of_any_width(width):
    faces = features(np.random.default_rng(0).normal(size=(1500, width)))
    scorer = scoring.Scorer(scoring.Prior.blank(width))
    vectors = scorer.vectors(faces)
    exact = vectors[:3] @ vectors.T
    assert Index(scorer, faces).scores(vectors[:3]) == pytest.approx(exact, abs=0.01)
