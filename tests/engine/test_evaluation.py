import numpy as np
import pytest

from elapse.engine.errors import ElapseError
from elapse.engine.evaluation import curves
from elapse.engine.evaluation.charts import charts
from elapse.engine.evaluation.galleries import tally_everyone
from elapse.engine.evaluation.results import Evaluation
from elapse.engine.evaluation.trials import fold_accuracies
from elapse.engine.matching.features import Features
from elapse.engine.matching.method import Matcher, Method
from elapse.engine.matching.recognisers.recogniser import aim
from elapse.engine.matching.scoring import unit
from elapse.engine.progress import unwatched


def evaluated(vectors, labels, ages):
    faces = Features(vectors, ages, np.zeros(len(ages), bool))
    tally = tally_everyone(
        Matcher(Method(aim(), "none"), faces), np.arange(len(ages)), labels, ages, unwatched
    )
    return Evaluation("made up", tally, lambda items: [])


def made_up(seed, people=25, faces=150):
    rng = np.random.default_rng(seed)
    labels = rng.integers(people, size=faces)
    vectors = rng.normal(size=(people, 256))[labels] + 2.6 * rng.normal(size=(faces, 256))
    return unit(vectors).astype(np.float32), labels, rng.integers(0, 40, faces).astype(float)


@pytest.mark.parametrize("block", [500, 10**6])
@pytest.mark.parametrize("many", [10, 10**6])
def test_evaluation_agrees_with_counting_every_pair(monkeypatch, block, many):
    monkeypatch.setattr("elapse.engine.matching.blocks.BLOCK_SCORES", block)
    monkeypatch.setattr("elapse.engine.matching.blocks.MANY", many)
    vectors, labels, ages = made_up(1)
    result = evaluated(vectors, labels, ages)
    measures, scores = result.measures(), vectors @ vectors.T
    same, upper, others = (
        labels[:, None] == labels,
        np.tri(150, k=-1, dtype=bool),
        ~np.eye(150, dtype=bool),
    )
    genuine, impostor = scores[same & upper], scores[~same & upper]
    assert (measures["genuine_pairs"], measures["impostor_pairs"]) == (len(genuine), len(impostor))
    assert measures["auc"] == pytest.approx((genuine[:, None] > impostor).mean(), abs=1e-3)
    missed = (genuine < np.quantile(impostor, 1 - measures["eer"])).mean()
    assert missed == pytest.approx(measures["eer"], abs=0.01)
    found = (genuine > np.quantile(impostor, 0.99)).mean()
    assert measures["tar_at_far"]["0.01"] == pytest.approx(found, abs=0.01)
    matched = (impostor >= np.quantile(genuine, 0.15)).mean()
    assert measures["far_at_tar"]["0.85"] == pytest.approx(matched, abs=0.01)
    assert measures["tar_at_far"]["1e-05"] is None

    mates, strangers = np.where(same & others, scores, -9).max(1), np.where(same, -9, scores)
    ranks = np.array(
        [1 + len(set(labels[row > mate])) for row, mate in zip(strangers, mates, strict=True)]
    )
    assert measures["rank"]["5"] == pytest.approx((ranks <= 5)[mates > -9].mean())
    assert measures["rank1"] == pytest.approx((ranks == 1)[mates > -9].mean())
    later = np.where(same & (ages - ages[:, None] >= 10), scores, -9).max(1)
    assert measures["rank1_ten_years_on"] == pytest.approx(
        (later > strangers.max(1))[later > -9].mean()
    )
    alarm = np.quantile(strangers.max(1), 0.9)
    found_first = ((ranks == 1) & (mates > alarm))[mates > -9].mean()
    assert measures["found_at_false_alarm"]["0.1"] == pytest.approx(found_first, abs=0.03)

    infants, rows = (ages < 4) & (ages < 4)[:, None] & upper, measures["breakdown"]
    assert (rows[0]["genuine_pairs"], rows[0]["impostor_pairs"]) == (
        (infants & same).sum(),
        (infants & ~same).sum(),
    )
    assert sum(row["genuine_pairs"] for row in rows if "apart" in row["group"]) == len(genuine)
    extremes = [pairs[0][0] for pairs in result.tally.extremes.values()]
    assert extremes == pytest.approx(
        [genuine.max(), genuine.min(), impostor.max(), impostor.min()], abs=1e-5
    )


def test_the_intervals_cover_the_truth_about_as_often_as_they_say():
    results = [evaluated(*made_up(seed, 40, 160)).measures() for seed in range(30)]
    truth = np.mean([result["eer"] for result in results])
    intervals = np.array([result["intervals"]["eer"] for result in results])
    assert ((intervals[:, 0] < truth) & (truth < intervals[:, 1])).mean() > 0.85
    assert np.ptp(intervals, axis=1).mean() < 8 * np.std([result["eer"] for result in results])


def test_a_threshold_dragged_on_the_roc_has_that_false_accept_rate():
    result = evaluated(*made_up(2))
    step = charts(result)["roc"].step_near(-2)
    assert result.roc.rates[0][step] == pytest.approx(0.01, rel=0.05)
    assert "1 in 100 " in result.at_threshold(step) or "1 in 99 " in result.at_threshold(step)


@pytest.mark.parametrize("labels", [[1, 1], [1, 2]])
def test_evaluation_says_what_it_needs(labels):
    with pytest.raises(ElapseError, match="two named people"):
        evaluated(np.ones((2, 256), np.float32), np.array(labels), np.ones(2))


def test_each_fold_is_judged_at_the_other_folds_threshold():
    scores, same = np.array([0.1, 0.3, 0.5, 0.9]), np.array([False, True, False, True])
    assert fold_accuracies(scores, same, np.array([1, 1, 2, 2])) == [0.5, 0.5]
    assert fold_accuracies(same + scores / 9, same, np.array([1, 1, 2, 2])) == [1, 1]


def test_intervals_match_worked_values():
    assert curves.wilson_interval(8, 10) == pytest.approx((0.490, 0.943), abs=1e-3)
    assert curves.mean_interval([0.4, 0.6] * 5) == pytest.approx((0.4246, 0.5754), abs=1e-3)
