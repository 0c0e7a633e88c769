"""The search and the certificates, against brute force and the best known totals."""

from dataclasses import replace
from itertools import combinations_with_replacement, permutations, product

import numpy as np
import pandas as pd
import pytest
from card_sorts import BEST, KS, UNPROVED, real_sorts
from joblib import parallel_config

from marketlit import datasets, piles
from marketlit.core.errors import DataError
from marketlit.piles.proofs.bounds import Budget
from marketlit.piles.proofs.certificates import _close_gap, _lagrangian
from marketlit.piles.search.descent import pack


def tiny_study(rng, hide):
    """A few random piles of three to five cards; `hide` leaves some cards unseen."""
    people, cards = rng.integers(2, 6), rng.integers(3, 6)
    sorts, _ = piles.simulate_copies(
        people, cards, k=2, rate=1, error=rng.uniform(0.1, 0.5), seed=rng
    )
    seen = rng.random(sorts.seen.shape) > 0.25 * hide
    seen[:, 0] = True
    return replace(sorts, seen=seen, piles=sorts.piles & seen[sorts.owner])


def brute_force(sorts, k, one_to_one=False, allow_empty=False):
    every = np.array(list(product([False, True], repeat=len(sorts.items))))
    every = every if allow_empty else every[1:]
    far = ((every[:, None] != sorts.piles) & sorts.seen[sorts.owner]).sum(axis=2)
    table = far[np.array(list(combinations_with_replacement(range(len(every)), k)))]
    if not one_to_one:
        return table.min(axis=1).sum(axis=1).min()
    total = 0
    for own in np.split(np.arange(len(sorts.owner)), sorts.starts[1:-1]):
        seatings = np.array(list(permutations(range(k), len(own))))
        total += table[:, seatings, own].sum(axis=2).min(axis=1)
    return total.min()


@pytest.mark.parametrize("hide", [False, True])
@pytest.mark.parametrize("allow_empty", [False, True])
def test_search_and_bounds_match_brute_force(hide, allow_empty):
    rng = np.random.default_rng([hide, allow_empty])
    for _ in range(75):
        sorts = tiny_study(rng, hide)
        data = pack(sorts, allow_empty=allow_empty)
        k = min(rng.integers(1, 4), len(data.weight))
        least = brute_force(sorts, k, allow_empty=allow_empty)
        found = piles.fit(sorts, k, allow_empty=allow_empty, restarts=1, seed=rng)
        assert found.mismatches == min(found.totals) == least
        assert allow_empty or found.piles.any(axis=1).all()
        assert piles.certify(found).lower_bound == least
        # A goal that is too high must not tempt the bounds past the optimum.
        poor = np.eye(len(sorts.items), dtype=bool)[:k]
        bound = _lagrangian(data, poor, least + 3, Budget(1e7))
        assert bound.value <= least + 1e-6
        assert round(_close_gap(data, bound, k, least + 3, Budget(1e8), 10)[0]) == least


@pytest.mark.parametrize("hide", [False, True])
def test_one_to_one_matches_brute_force(hide):
    rng, checked = np.random.default_rng([2, hide]), 0
    while checked < 50:
        sorts = tiny_study(rng, hide)
        if (k := np.diff(sorts.starts).max()) > 3:
            continue
        k, checked = rng.integers(k, 4), checked + 1
        found = piles.fit(sorts, k, one_to_one=True, restarts=2, seed=rng)
        assert found.mismatches == min(found.totals) == brute_force(sorts, k, True)
        assert piles.certify(found).lower_bound <= found.mismatches


@pytest.mark.parametrize("name", BEST)
def test_defaults_reach_the_best_known_totals(outside, name):
    sorts = real_sorts(outside, name)
    for (k, best), seed in product(zip(KS, BEST[name], strict=False), (1, 2, 3)):
        total = piles.fit(sorts, k, seed=seed).mismatches
        assert total <= 1.002 * best if (name, k) in UNPROVED else total == best


@pytest.mark.parametrize("name", ["kardsort", "choc", "perfume", "juice", "uxrozum"])
def test_real_optima_are_proved(outside, name):
    sorts = real_sorts(outside, name)
    for k, best in zip(KS, BEST[name], strict=False):
        assert piles.certify(piles.fit(sorts, k, seed=1)).lower_bound == best


def test_one_seed_gives_one_result_on_any_number_of_threads():
    sorts, _ = piles.simulate_copies(40, 20, error=0.4, seed=1)
    results = []
    for workers in (1, 2):
        with parallel_config(backend="threading", n_jobs=workers):
            found = piles.fit(sorts, 6, seed=3)
            scanned = piles.scan(sorts, range(1, 6), seed=3)
            results.append([found.piles, found.stability(8), scanned.table])
    assert len(set(found.totals)) > 1  # the seed matters on these data
    assert all(one.equals(two) for one, two in zip(*results, strict=True))


def test_scan_takes_any_range_and_stops_at_zero():
    sorts, truth = piles.simulate(swaps=0, seed=1)
    scanned = piles.scan(sorts, range(1, 1000), seed=1)
    assert (
        scanned.table.index[-1] == scanned.suggested_k == scanned.scree_k == len(truth)
    )
    kinship = datasets.kinship()
    sparse = piles.scan(kinship, [20, 4, 12], seed=1)
    assert sparse.table["mismatches"].to_dict() == {4: 795, 12: 248, 20: 106}
    assert sparse[12].mismatches == 248
    assert piles.scan(kinship, [6], seed=1).suggested_k == 6
    matched = piles.scan(kinship, range(1, 11), one_to_one=True, seed=1)
    assert matched.table.index.tolist() == [8, 9, 10]


def test_only_a_suggested_k_is_called_one():
    scanned = piles.scan(piles.simulate(30, 12, seed=1)[0], seed=1)
    assert "suggestion" in " ".join(scanned.fit().findings())
    assert "suggestion" not in " ".join(scanned.fit(3).findings())


@pytest.mark.parametrize("allow_empty", [False, True])
def test_every_view_works_on_odd_studies(allow_empty):
    rng = np.random.default_rng(3)
    for _ in range(8):
        sorts = tiny_study(rng, hide=True)
        for k in (1, len(pack(sorts).weight)):
            found = piles.fit(sorts, k, allow_empty=allow_empty, restarts=1, seed=1)
            assert found.participants()["mismatches"].sum() == found.mismatches
            assert np.isclose(found.summary()["piles"].sum(), len(sorts.piles))
            assert found.score(sorts)["mismatches"] == found.mismatches
            assert "nan" not in " ".join(found.findings())
    assert found.tables() and found.figures()


def test_tied_votes_are_shown():
    made = np.array([[1, 1, 0], [1, 0, 0]], bool)
    sorts = piles.simulate(2, 3, piles=2, seed=1)[0]
    sorts = replace(sorts, piles=made, owner=np.arange(2), labels=sorts.labels[:2])
    row = piles.fit(sorts, 1, seed=1).summary().loc[1]
    assert (row["cards"], row["tied"]) == ("card 1", "card 2")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sorts: piles.fit(sorts, 0), "k must be"),
        (lambda sorts: piles.fit(sorts, 2.5), "k must be"),
        (lambda sorts: piles.fit(sorts, 10**9), "k must be"),
        (lambda sorts: piles.fit(sorts, 65), "64 distinct piles"),
        (lambda sorts: piles.fit(sorts.piles, 2), "piles.read"),
        (lambda sorts: piles.scan(sorts, 5), "several numbers"),
        (lambda sorts: piles.scan(sorts, [70, 80]), "64 distinct piles"),
        (lambda sorts: piles.scan(sorts, [2], one_to_one=True), "at least 8"),
        (lambda sorts: piles.certify(sorts), "result of piles.fit"),
        (lambda sorts: piles.fit(sorts, 2).score(piles.simulate()[0]), "never seen"),
        (lambda sorts: piles.simulate(10**7, 1000), "limits"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(DataError, match=message):
        call(datasets.kinship())


# Twenty cards, each with its pile in the sorts of 30 people. Three single searches in
# four end above the optimum, most of them at the same total.
DECEPTIVE = """
    333142663423351333356311232352 423554414144442414444534121424
    141422114131151122314311232314 444343433121111444434442124144
    222622624413242421223232222312 333433555525351422113332132333
    333311363533321423223333231343 512521112216221232342422222222
    441414412312141442416141442441 331411211121161223111113211211
    222222262523262233123413222322 231522664223242122212212122234
    331533463333163423131331321235 123223252221222233223342221222
    111151413435112313112532112335 142113121113111223221513231112
    111511116314132113231411111312 111112132514112131113333132111
    114141511313241111143112131135 344144442533214224361114444145
"""


def test_a_deceptive_study_is_solved_on_every_seed():
    sorts = piles.read_matrix(pd.DataFrame(map(list, DECEPTIVE.split())).reset_index())
    assert {piles.fit(sorts, 12, seed=seed).mismatches for seed in range(20)} == {375}
