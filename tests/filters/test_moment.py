import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from concept_erasure import LeaceEraser, OracleEraser
from fairclaims import MomentFilter, SpectralFilter
from fairclaims.errors import InputError
from fairclaims.filters.job import Job
from fairclaims.filters.moment import stored
from fairclaims.filters.moment.code import THOROUGH, Moments
from fairclaims.filters.moment.estimates import Estimates
from fairclaims.filters.moment.space import Space
from fairclaims.filters.side import history
from fairclaims.metrics.inputs import Labels
from fairclaims.models.frozen import Closeness
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

OLD, NEW = slice(2000), slice(2000, None)


def planted(seed=0, columns=8, shift=1.2, users=5000):
    rng = np.random.default_rng(seed)
    group = rng.integers(2, size=users)
    vectors = rng.normal(size=(users, columns))
    vectors[:, 0] += shift * group
    side = rng.normal(size=(users, 3)) + 2 * group[:, None]
    return vectors @ np.linalg.qr(rng.normal(size=(columns, columns)))[0], group, side


def known(group, labelled=1000):
    return {"group": np.where(np.arange(2000) < labelled, group[OLD], np.nan)}


def readable(vectors, group):
    """The better AUC of a linear attacker and of nearest neighbours, neither of which the filter has met."""
    x, half = StandardScaler().fit_transform(vectors), len(group) // 2
    line = np.linalg.lstsq(x[:half], group[:half] - 0.5, rcond=1e-6)[0]
    neighbours = KNeighborsRegressor(60, algorithm="brute").fit(x[:half], group[:half])
    return max(roc_auc_score(group[half:], scores) for scores in (x[half:] @ line, neighbours.predict(x[half:])))


def lost(filtered, vectors):
    return ((filtered - vectors) ** 2).sum(1).mean() / vectors.var(0).sum()


def told_the_truth(vectors, group, reads):
    users = torch.as_tensor(vectors)
    space = Space(Job(Closeness(users), Labels(group[:, None], 2), 0))
    shifts = torch.as_tensor(np.column_stack([group, 1 - group])).double()
    shifts = (shifts - shifts.mean(0)) / shifts.var(0, correction=0)
    estimates = Estimates(shifts, torch.zeros(2, dtype=torch.long), [torch.zeros(len(group), 1)], space.forward[:, :0])
    inputs = shifts @ estimates.components(reads)
    return Moments(space, estimates, inputs, 0.0), users, inputs


def test_the_linear_case_is_leace_and_with_the_labels_as_input_oracle_leace():
    vectors, group, _ = planted(users=1000)
    moments, users, inputs = told_the_truth(vectors, group, reads=0)
    labels = torch.as_tensor(group).double()
    found = moments.coder(moments.directions(1e6)[0][:, :7])(users, inputs)
    np.testing.assert_allclose(found, LeaceEraser.fit(users, labels, shrinkage=False)(users), atol=1e-4)
    moments, users, inputs = told_the_truth(vectors, group, reads=1)
    found = moments.coder(moments.directions(1e6)[0][:, :8])(users, inputs)
    np.testing.assert_allclose(found, OracleEraser.fit(users, labels, shrinkage=False)(users, labels), atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_codes_predicted_cost_and_first_moments_are_those_of_its_output(seed):
    vectors, group, _ = planted(seed, users=1000)
    moments, users, inputs = told_the_truth(vectors, group, reads=1)
    moments.second_moments = 0
    code = torch.as_tensor(np.random.default_rng(seed).normal(size=(len(moments.first), 3)))
    filtered, (cost, leak) = moments.coder(code)(users, inputs).numpy(), moments.terms(code, THOROUGH)
    shift = filtered[group == 1].mean(0) - filtered[group == 0].mean(0)
    distance = np.sqrt(shift @ np.linalg.pinv(np.cov(filtered.T, ddof=0), rcond=1e-9) @ shift)
    assert (float(cost), float(leak)) == pytest.approx((lost(filtered, vectors), distance), abs=1e-3)


def test_side_information_buys_what_the_budget_cannot_without_it():
    vectors, group, side = planted()
    informed = MomentFilter(0.06, 0).fit(vectors[OLD], attributes=known(group), side=side[OLD])
    plain = MomentFilter(0.06, 0).fit(vectors[OLD], attributes=known(group))
    assert readable(informed.transform(vectors[NEW], side=side[NEW]), group[NEW]) < 0.57
    assert readable(plain.transform(vectors[NEW]), group[NEW]) > 0.6


@pytest.mark.parametrize("form", [np.asarray, lambda side: sparse.csr_matrix(side > 1)])
def test_side_information_that_is_noise_changes_nothing_measurable(form):
    vectors, group, _ = planted()
    noise = form(np.random.default_rng(1).normal(size=(5000, 40)))
    plain = MomentFilter(0.16, 0).fit(vectors[OLD], attributes=known(group)).transform(vectors[NEW])
    shield = MomentFilter(0.16, 0).fit(vectors[OLD], attributes=known(group), side=noise[OLD])
    noisy = shield.transform(vectors[NEW], side=noise[NEW])
    assert readable(noisy, group[NEW]) == pytest.approx(readable(plain, group[NEW]), abs=0.02)
    assert lost(noisy, vectors[NEW]) == pytest.approx(lost(plain, vectors[NEW]), abs=0.01)


def test_a_signal_that_lies_only_in_the_spread_is_removed():
    rng = np.random.default_rng(0)
    group, vectors = rng.integers(2, size=5000), rng.normal(size=(5000, 6))
    vectors[:, 0] *= 1 + 3 * group
    vectors = vectors / vectors.std(0) @ np.linalg.qr(rng.normal(size=(6, 6)))[0]
    linear = SpectralFilter().fit(vectors[OLD], attributes=known(group)).transform(vectors[NEW])
    filtered = MomentFilter(random_state=0).fit(vectors[OLD], attributes=known(group)).transform(vectors[NEW])
    assert readable(linear, group[NEW]) > 0.75
    assert readable(filtered, group[NEW]) < 0.56
    assert lost(filtered, vectors[NEW]) < 0.25


@pytest.mark.parametrize(("seed", "columns"), list(enumerate([1, 2, 5, 16, 40, 130])))
def test_the_budget_holds_for_new_users(seed, columns):
    vectors, group, side = planted(seed, columns)
    budgets = [0, np.random.default_rng(seed).uniform(0.005, 0.3)]
    arguments = {"attributes": known(group), "side": side[OLD]} if seed % 2 else {"attributes": known(group)}
    for budget, shield in zip(
        budgets, MomentFilter(None, 0).fit_budgets(budgets, vectors[OLD], **arguments), strict=True
    ):
        filtered = shield.transform(vectors[NEW], side=side[NEW] if seed % 2 else None)
        assert shield.excess_ <= budget
        assert lost(filtered, vectors[NEW]) <= 1.1 * budget + 1e-12
    assert readable(filtered, group[NEW]) < readable(vectors[NEW], group[NEW]) - 0.02


@pytest.mark.parametrize("model", ["pmf", "ncf", "lightgcn", "irt", "mirt", "ncd"])
def test_every_model_keeps_within_its_budget(task_of, model):
    task = task_of(model, users=300)
    shield = MomentFilter(0.05, 0).fit(task.embeddings, attributes=task.data.attributes, task=task, side=history(task))
    filtered = shield.transform(task.embeddings, side=history(task))
    assert task.excess(torch.as_tensor(filtered).float()) == pytest.approx(shield.excess_, abs=1e-4)
    assert 0.01 < shield.excess_ <= 0.05
    assert task.rmse(filtered, task.test) / task.rmse(task.embeddings, task.test) < 1.08


def test_where_hiding_is_all_or_nothing_a_share_of_users_gets_all():
    vectors, group, _ = planted(columns=1)
    shield = MomentFilter(0.5, 0).fit(vectors[OLD], attributes=known(group))
    filtered = shield.transform(vectors[NEW])
    assert np.isclose(filtered, vectors[NEW]).mean() == pytest.approx(1 - shield.strong_share_, abs=0.03)
    assert 0.35 < shield.strong_share_ < 0.55
    rounded = shield.transform(vectors[NEW].astype(np.float32))
    assert np.isclose(rounded, filtered, atol=1e-5).mean() > 0.999


def test_nothing_of_any_user_is_kept_and_a_users_output_is_their_own():
    vectors, group, side = planted()
    shield = MomentFilter(0.06, 0).fit(vectors[OLD], attributes=known(group), side=side[OLD])
    assert len(pickle.dumps(shield)) < 8 * 2000  # a number for each user would not fit
    alone = shield.transform(vectors[[7]], side=side[[7]])
    np.testing.assert_allclose(alone[0], shield.transform(vectors, side=side)[7], atol=1e-10)


def test_the_form_and_units_of_side_information_do_not_matter():
    vectors, group, side = planted(users=2000)
    expected = MomentFilter(0.06, 0).fit_transform(vectors, attributes=known(group), side=side)
    for other in (
        sparse.coo_matrix(side),
        pd.DataFrame(side * [1e6, 1, 1e-6]).assign(constant=0.0).rename(columns=str),
    ):
        found = MomentFilter(0.06, 0).fit_transform(vectors, attributes=known(group), side=other)
        np.testing.assert_allclose(found, expected, atol=0.05)


@pytest.mark.parametrize("seed", range(12))
def test_odd_inputs_give_finite_vectors_within_the_budget(seed):
    rng = np.random.default_rng(seed)
    users, columns = int(rng.choice([10, 40, 300])), int(rng.choice([1, 3, 20, 110]))
    vectors = rng.standard_cauchy((users, columns)) if seed % 3 == 0 else rng.integers(3, size=(users, columns))
    vectors = np.column_stack([vectors, vectors[:, 0], np.ones(users)])
    attributes = pd.DataFrame({"a": np.arange(users) % 2, "b": np.arange(users) % rng.choice([3, 40])}).astype(float)
    attributes.loc[rng.choice([2, 6]) :, "a"] = np.nan
    side = [None, np.zeros((users, 2)), sparse.random(users, 500, 0.01, rng=rng), attributes[["b"]]][seed % 4]
    budget = [None, 0.05, 2.0][seed // 4]
    shield = MomentFilter(budget, seed).fit(vectors, attributes=attributes, side=side)
    assert np.isfinite(shield.transform(vectors, side=side)).all()
    assert shield.excess_ <= (budget or np.inf)


@pytest.mark.parametrize(("columns", "budget"), [(8, 0.06), (1, 0.5), (8, 0), (110, 0.02)])
def test_a_saved_filter_gives_the_same_vectors(tmp_path, columns, budget):
    vectors, group, side = planted(columns=columns, users=2000)
    frame, side = pd.DataFrame(vectors).add_prefix("e"), side if columns > 1 else None
    shield = MomentFilter(budget, 0).fit(frame, attributes=known(group), side=side)
    shield.save(tmp_path / "shield")
    loaded = MomentFilter.load(tmp_path / "shield")
    np.testing.assert_allclose(loaded.transform(frame, side=side), shield.transform(frame, side=side), atol=1e-12)
    assert (loaded.excess_, loaded.rank_, loaded.strong_share_) == (shield.excess_, shield.rank_, shield.strong_share_)
    with pytest.raises(ValueError, match="feature names"):
        loaded.transform(frame.add_prefix("x"), side=side)


def test_a_file_that_is_no_filter_or_from_a_later_release_is_refused(tmp_path):
    path = tmp_path / "shield.npz"
    np.savez(path, header=f'{{"format": {stored.FORMAT + 1}}}')
    with pytest.raises(InputError, match="later fairclaims"):
        MomentFilter.load(path)
    for content in (path.read_bytes()[:50], pickle.dumps(MomentFilter()), b""):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a saved moment filter"):
            MomentFilter.load(path)


def test_bad_side_information_names_its_cause():
    vectors, group, side = planted(users=2000)
    shield = MomentFilter(0.06, 0).fit(vectors, attributes=known(group), side=side)
    for wrong, message in [(None, "now given 0"), (side[:, :2], "now given 2"), (side[1:], "a row for each")]:
        with pytest.raises(InputError, match=message):
            shield.transform(vectors, side=wrong)
    with pytest.raises(InputError, match="finite numbers"):
        shield.transform(vectors, side=np.where(side > 3, np.nan, side))
    with pytest.raises(InputError, match="different orders"):
        shield.fit(pd.DataFrame(vectors), attributes=known(group), side=pd.DataFrame(side)[::-1])
    with pytest.raises(InputError, match="same embedding"):
        shield.fit(np.ones_like(vectors), attributes=known(group))
