import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn import metrics as sk

from kronlink.metrics import Ranking, concordance, outranked_by, rmse


def sample(seed, ties):
    rng = np.random.default_rng(seed)
    truth = rng.random(300) < 0.2
    scores = rng.normal(size=300) + truth
    return truth, scores.round() if ties else scores


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_auc_and_average_precision_match_scikit_learn(seed, ties):
    truth, scores = sample(seed, ties)
    ranking = Ranking(truth, scores)
    assert ranking.auc() == pytest.approx(sk.roc_auc_score(truth, scores))
    assert ranking.average_precision() == pytest.approx(sk.average_precision_score(truth, scores))


@pytest.mark.parametrize("sign", [1, -1])
def test_aupr_without_ties_is_scikit_learns_trapezoid(sign):
    truth, scores = sample(0, ties=False)
    precision, recall, _ = sk.precision_recall_curve(truth, sign * scores)
    assert Ranking(truth, sign * scores).aupr() == pytest.approx(sk.auc(recall, precision))


def test_a_constant_score_is_worth_chance():
    truth, _ = sample(0, ties=False)
    ranking, grid = Ranking(truth, np.zeros(300)), np.linspace(0, 1, 11)
    assert ranking.auc() == 0.5
    precisions = [ranking.average_precision(), ranking.aupr(), ranking.precision_at(7)]
    np.testing.assert_allclose([*precisions, *ranking.precision_curve(grid)], truth.mean())
    np.testing.assert_allclose(ranking.roc_curve(grid), grid)


def test_precision_at_k_shares_out_a_tie():
    ranking = Ranking([1, 0, 1, 0, 0, 1], [9, 5, 5, 5, 5, 1])
    assert [ranking.precision_at(k) for k in (1, 3, 5, 100)] == [1, 0.5, 0.4, 0.5]


def test_curves_enclose_the_areas():
    ranking, grid = Ranking(*sample(1, ties=True)), np.linspace(0, 1, 5001)
    assert sk.auc(grid, ranking.roc_curve(grid)) == pytest.approx(ranking.auc(), abs=1e-3)
    assert sk.auc(grid, ranking.precision_curve(grid)) == pytest.approx(ranking.aupr(), abs=1e-3)


@pytest.mark.parametrize("truth", [[1, 1], [0, 0], []])
def test_one_class_gives_nan(truth):
    ranking = Ranking(truth, np.arange(len(truth)))
    figures = ranking.auc(), ranking.average_precision(), ranking.aupr(), ranking.precision_at(1)
    assert np.isnan(figures).all()


def test_ranks_are_mean_ranks_within_a_line():
    rng = np.random.default_rng(0)
    lines, rival_lines = rng.integers(6, size=30), rng.integers(5, size=200)
    scores, rivals = rng.integers(1, 5, 30) * 2.0, rng.integers(12, size=200) * 1.0
    expected = [
        rankdata(-np.append(rivals[rival_lines == line], score))[-1]
        for line, score in zip(lines, scores, strict=True)
    ]
    np.testing.assert_array_equal(1 + outranked_by(lines, scores, rival_lines, rivals), expected)


def test_real_valued_measures_match_their_definitions():
    truth, scores = np.random.default_rng(0).integers(6, size=(2, 80)).astype(float)
    agreement = np.sign(scores[:, None] - scores)[truth[:, None] > truth]
    assert concordance(truth, scores) == pytest.approx(np.mean((agreement + 1) / 2))
    assert concordance(truth, np.ones(80)) == 0.5
    assert np.isnan(concordance(np.ones(80), scores))
    assert rmse(truth, scores) == pytest.approx(sk.root_mean_squared_error(truth, scores))


@pytest.mark.parametrize(("scores", "message"), [([1], "equally long"), ([1, np.nan], "1 NaN")])
def test_bad_scores_are_refused(scores, message):
    with pytest.raises(ValueError, match=message):
        Ranking([0, 1], scores)
