"""What is said of a study is true of real sorts, and is not said of noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from card_sorts import real_sorts

import marketlit
from marketlit import DataError, datasets, piles
from marketlit.core.errors import DataWarning
from marketlit.piles.results.pairs import shuffled

REAL = "kardsort choc aroma perfume kinship juice uxrozum E50 B50 E30 B30".split()  # noqa: SIM905


def adjusted_rand(one, other):
    """From the table of counts, as Hubert and Arabie give it."""
    table = pd.crosstab(np.asarray(one), np.asarray(other)).to_numpy()
    parts = table, table.sum(axis=0), table.sum(axis=1), table.sum()
    both, columns, rows, pairs = (np.sum(n * (n - 1)) / 2 for n in parts)
    by_chance = rows * columns / pairs
    return (both - by_chance) / ((rows + columns) / 2 - by_chance)


def test_noise_is_seldom_called_agreement_and_never_a_shared_pile(outside):
    claims = []
    for name in REAL:
        sorts = real_sorts(outside, name)
        halves = np.arange(len(sorts.seen)) % 2
        for seed in range(4):
            noise = shuffled(sorts, seed)
            found = piles.fit(noise, 4, restarts=1, patience=20, seed=seed)
            assert not found.summary()["shared"].any()
            claims.append([
                piles.agreement(noise, seed=seed)["p_value"] <= 0.05,
                piles.segments(noise, seed=seed).k > 1,
                piles.compare_groups(noise, halves, seed=seed).p_value <= 0.05,
            ])  # fmt: skip
    assert np.sum(claims, axis=0).max() <= 6  # a 5% test exceeds this once in 170


def test_noise_gets_no_menu_and_one_pile(tmp_path):
    noise = shuffled(datasets.kinship(), 1)
    found = piles.scan(noise, range(1, 9), seed=1).fit()
    assert found.k == 1 and found.outline() is None and "Menu" not in found.tables()
    (finding,) = found.findings()
    assert "no more agreement than chance" in finding and finding == found.verdict
    with pytest.warns(DataWarning, match="arbitrary"):
        piles.menu(noise, seed=1)


@pytest.mark.parametrize(
    ("name", "reliability", "needed"),
    [("E50", 0.97, 12), ("B50", 0.87, 54), ("B30", 0.64, 200), ("perfume", 0.69, 120)],
)
def test_reliability(outside, name, reliability, needed):
    found = piles.agreement(real_sorts(outside, name), seed=1)
    assert found["p_value"] == 0.005
    assert found["reliability"] == pytest.approx(reliability, abs=0.02)
    assert found["people_needed"] == pytest.approx(needed, rel=0.1)


@pytest.mark.parametrize(
    ("name", "axes"), [("perfume", [183, 163]), ("choc", [187, 154])]
)
def test_the_map_is_distatis(outside, name, axes):
    explained = piles.product_map(real_sorts(outside, name), seed=1).explained
    assert 1000 * explained == pytest.approx(axes, abs=0.6)


def test_nested_piles_are_a_tree_and_the_catch_all_is_last(outside):
    found = piles.fit(real_sorts(outside, "E50"), 9, seed=1)
    table = found.summary().reset_index().set_index("name")
    assert table["catch-all"].tolist() == [False] * 8 + [True]
    assert table["cards"].iloc[-1] == "Musical Instruments"
    assert table.loc["Kitchen", ["count", "of"]].tolist() == [39, 40]
    assert table.loc["Computing", "inside"] == table.loc["Electronics", "pile"]
    (crossing,) = (text for text in found.findings() if "cross" in text)
    assert crossing.endswith("at “Smart Watches” and “Smartphones”.")
    assert max(map(len, f"{found!r}\n{found.briefing()}".splitlines())) < 80
    heads = [label.get_text() for label in found.plot().axes[0].get_xticklabels()]
    assert heads[0] == "1 Personal Care" and heads[-1] == "9 (catch-all)"


def test_a_pile_that_few_saw_is_no_catch_all(outside):
    table = piles.fit(real_sorts(outside, "E30"), 11, seed=1).summary()
    audio = table.set_index("name").loc["Audio"]
    assert audio["shared"] and not audio["catch-all"]


def test_small_studies_get_modest_claims(outside):
    table = piles.fit(real_sorts(outside, "aroma"), 5, seed=1).summary()
    pair = table.set_index("cards").loc["Smoked, Licorice"]
    assert (pair["count"], pair["of"], pair["shared"]) == (9, 31, False)
    assert piles.scan(real_sorts(outside, "perfume"), seed=1).suggested_k == 4
    assert piles.scan(real_sorts(outside, "kardsort"), seed=1).scree_k < 10


@pytest.mark.parametrize("name", ["E50", "B50", "E30", "B30"])
def test_the_menu_matches_held_out_people_better_than_ward(outside, name):
    from scipy.cluster.hierarchy import cut_tree, linkage

    sorts, gains = real_sorts(outside, name), []
    for seed, k in enumerate((5, 6, 8, 10)):
        train, test = sorts.split(participants=0.25, seed=seed)
        shares = piles.similarity(train).to_numpy()[np.triu_indices(50, 1)]
        tree = linkage(1 - np.nan_to_num(shares, nan=np.nanmean(shares)), "ward")
        ward = pd.Series(cut_tree(tree, k)[:, 0], sorts.items)
        ours = piles.menu(train, k, seed=1)["category"]
        assert ours.nunique() == k and sorted(ours.index) == sorted(sorts.items)
        for _, own in test.to_frame().groupby("participant"):
            fits = [adjusted_rand(own["pile"], m[own["item"]]) for m in (ours, ward)]
            gains.append(fits[0] - fits[1])
    assert np.mean(gains) > 0


@pytest.mark.parametrize(("segments", "shown"), [(1, 25), (1, 15), (2, 15), (3, 25)])
def test_planted_segments_are_recovered(segments, shown):
    sorts, truth = piles.simulate(120, segments=segments, shown=shown, seed=1)
    wrong = (sorts.piles[:, None] != truth.to_numpy()) & sorts.seen[sorts.owner, None]
    far = wrong.sum(axis=2).reshape(-1, segments, 4).min(axis=2)
    planted = np.add.reduceat(far, sorts.starts[:-1]).argmin(axis=1)
    found = piles.segments(sorts, seed=1)
    assert found.k == segments and ("only one" in found.verdict) == (segments == 1)
    assert segments == 1 or adjusted_rand(planted, found.membership) > 0.9


def test_smaller_decks_are_no_difference_between_groups(outside):
    rows = pd.read_csv(outside / "piles" / "uxtweak.csv").query("variant < 'C'")
    rows["respondent"] = rows["variant"] + rows["respondent"].astype(str)
    sorts = piles.read(rows, facts="variant")
    assert piles.compare_groups(sorts, "variant", seed=1).p_value > 0.05


def test_every_part_of_a_report_works_on_odd_studies(tmp_path):
    rng = np.random.default_rng(1)
    for people, cards, shown in [
        (1, 4, 4),
        (2, 2, 2),
        (9, 3, 2),
        (30, 3, 3),
        (40, 9, 3),
    ]:
        sorts, _ = piles.simulate(
            people, cards, piles=2, segments=1, swaps=0, shown=shown, seed=rng
        )
        facts = {"a": rng.choice(["x", "y", ""], people), "id": sorts.participants}
        sorts = replace(
            sorts, facts=pd.DataFrame(facts, sorts.participants).astype(str)
        )
        found = piles.scan(sorts, seed=1).fit()
        assert "nan" not in " ".join([*found.findings(), repr(found), found.briefing()])
        marketlit.report(found, tmp_path / "tables.xlsx")
        assert found.figures()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sorts: piles.agreement(sorts.to_frame()), "piles.read"),
        (lambda sorts: piles.menu(sorts, 16), "from 2 to 15"),
        (lambda sorts: piles.fit(sorts, 3, categories=1), "categories must"),
        (lambda sorts: piles.compare_groups(sorts, "sex"), "facts='sex'"),
        (lambda sorts: piles.compare_groups(sorts, [1, 2]), "85 groups"),
        (lambda sorts: piles.compare_groups(sorts, range(85)), "85 values"),
        (lambda sorts: piles.compare_groups(sorts, {1: "a"}), "no entry"),
        (lambda sorts: piles.segments(piles.simulate(30, 2000)[0]), "at most"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(DataError, match=message):
        call(datasets.kinship())
