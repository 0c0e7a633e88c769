"""Summary piles: beside FasterPAM and kmodes, on the paper's designs, and at scale."""

import json
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import marketlit
from marketlit import datasets, piles
from marketlit.core.display import table_html
from marketlit.piles.results.menu import categories, improved, match
from marketlit.piles.results.pairs import by_person, filled_shares, square
from marketlit.piles.search.shaking import (
    default_effort,
    prepare,
    search_often,
    search_once,
)
from marketlit.piles.studies.comparison import comparison_set
from marketlit.piles.studies.recovery import recovery_trial
from marketlit.piles.widgets import piles_at
from tests.card_sorts import BEST, KS, real_sorts
from tools.bench.harness import Result, in_new_process, outside, peak_megabytes, timed

PAM = "FasterPAM + vote"


def hamming(rows, others):
    rows, others = rows.astype("f4"), others.astype("f4")
    return rows.sum(axis=1)[:, None] + others.sum(axis=1) - 2 * rows @ others.T


def fasterpam_and_vote(made, k, seed):
    """Mismatches of k-medoids, after majority votes until they stop helping."""
    import kmedoids

    found = kmedoids.fasterpam(hamming(made, made), k, random_state=seed, n_cpu=1)
    home, total, votes = found.labels, found.loss, 2 * made.astype("f4") - 1
    while True:
        margin = np.equal.outer(np.arange(k), home) @ votes
        summary = margin > 0
        summary[np.arange(k), margin.argmax(axis=1)] = True
        table = hamming(summary, made)
        if (voted := table.min(axis=0).sum()) >= total:
            return int(voted)
        home, total = table.argmin(axis=0), voted


def k_modes(made, k):
    """Mismatches of one run from Cao's start. Its piles may be empty."""
    from kmodes.kmodes import KModes

    return int(KModes(k, init="Cao", n_init=1, random_state=0).fit(made * 1).cost_)


def to_target(sorts, k, target, seed, allow_empty=False):
    """Seconds for the default search to reach a total, packing included."""

    def search():
        problem = prepare(sorts, allow_empty=allow_empty)
        return search_often(problem, k, seed, *default_effort(problem, k), target)

    results, seconds = timed(search)
    return seconds if results[-1][0] <= target else np.inf


def race(sorts, k, seeds):
    """Each method's total and seconds, and our seconds to reach each peer's total."""
    runs = []
    for seed in range(seeds):
        total, seconds = timed(partial(fasterpam_and_vote, sorts.piles, k, seed))
        _, whole = timed(partial(piles.fit, sorts, k, target=total, seed=seed))
        runs.append((total, seconds, to_target(sorts, k, total, seed), whole))
    runs = pd.DataFrame(runs, columns=["pam", "pam seconds", "to pam", "fit to pam"])
    row = runs.median().to_dict() | {"pam": runs["pam"].min()}
    found, row["seconds"] = timed(partial(piles.fit, sorts, k, seed=1))
    total, row["kmodes seconds"] = timed(partial(k_modes, sorts.piles, k))
    row["to kmodes"] = to_target(sorts, k, total, 1, allow_empty=True)
    return row | {"total": found.mismatches}


def against_peers(case, races):
    for peer, key in [(PAM, "pam"), ("kmodes", "kmodes")]:
        ours, theirs = 1e3 * races[f"to {key}"], 1e3 * races[f"{key} seconds"]
        measure = "median CPU ms to pack, and search to the peer's total"
        yield Result(case, measure, ours.median(), peer, theirs.median())
        ratio = (ours / theirs).median()
        measure = "median of that time over the peer's"
        yield Result(case, measure, ratio, peer, 1, "at most 0.5", ratio <= 0.5)
    ratio = (races["fit to pam"] / races["pam seconds"]).median()
    yield Result(case, "the same through fit(), with its labelled table", ratio, PAM, 1)
    worse = (races["total"] > races["pam"]).sum()
    better = (races["total"] < races["pam"]).sum()
    measure = "cases lost on mismatches, with defaults"
    yield Result(case, measure, worse, PAM, better, "0", worse == 0)
    yield Result(
        case, "median CPU ms of a default fit", 1e3 * races["seconds"].median()
    )


def under(case, measure, value, limit):
    return Result(case, measure, value, target=f"under {limit}", met=value < limit)


def real_files():
    studies = {name: real_sorts(outside(), name) for name in BEST}
    race(studies["choc"], 4, 1)  # load everything before timing
    cases = [(studies[name], k) for name in BEST for k in KS[: len(BEST[name])]]
    races = pd.DataFrame([race(sorts, k, seeds=9) for sorts, k in cases])
    yield from against_peers(f"{len(cases)} fits to 9 real card sorts", races)


def paper_designs():
    sets = [recovery_trial(trial, 0) for trial in range(1, 17)]
    sets += [comparison_set(number, 0) for number in range(1, 73)]
    races = pd.DataFrame([race(sorts, len(truth), seeds=1) for sorts, truth in sets])
    case = "the paper's 88 designs"
    yield from against_peers(case, races)
    planted = [
        search_once(prepare(sorts), len(truth), [0], patience=0, start=truth.values)[0]
        for sorts, truth in sets
    ]
    reached = (races["total"] <= planted).sum()
    measure = "default fits that reach the planted total"
    yield Result(
        case,
        measure,
        reached,
        PAM,
        (races["pam"] <= planted).sum(),
        "88",
        reached == 88,
    )
    yield under(case, "slowest default fit, CPU s", races["seconds"].max(), 0.5)
    piles.scan(datasets.kinship(), [1, 2])
    scans = [
        timed(partial(piles.scan, sorts, range(1, 56), seed=1))[1]
        for sorts, _ in sets[16:]
    ]
    yield under(
        "the 72 comparison sets", "slowest scan to k = 55, CPU s", max(scans), 1
    )


def ward_cut(train, k):
    from scipy.cluster.hierarchy import cut_tree, linkage

    return cut_tree(linkage(1 - filled_shares(train), "ward"), k)[:, 0]


def menu_from_piles(train, k):
    """Give each card to the summary pile that draws it most; then move cards."""
    from scipy.optimize import linear_sum_assignment

    shares, found = filled_shares(train), piles.fit(train, k, restarts=2, seed=1).piles
    draw = square(shares) @ found.to_numpy().T / found.to_numpy().sum(axis=1)
    home = draw.argmax(axis=1)
    cards, own = linear_sum_assignment(draw.max(axis=1, keepdims=True) - draw)
    home[cards] = own  # so that no category is empty
    return improved(shares, home)


def mean_rand(test, home):
    """The mean over people of a menu's adjusted Rand index, on the cards they saw."""
    together, _ = by_person(test)
    table = (square(row) for row in together)
    return np.mean([
        match(own[saw][:, saw][np.triu_indices(saw.sum(), 1)], home[saw])
        for own, saw in zip(table, test.seen, strict=True)
    ])  # fmt: skip


def held_out_scores(sorts, k, seed):
    train, test = sorts.split(participants=0.25, seed=seed)
    ward = ward_cut(train, k)
    found = piles.fit(train, k, restarts=2, seed=1)
    cut = replace(
        found, piles=pd.DataFrame(np.eye(k, dtype=bool)[ward].T, columns=sorts.items)
    )
    return [
        mean_rand(test, categories(filled_shares(train), k)),
        mean_rand(test, ward),
        mean_rand(test, menu_from_piles(train, k)),
        found.score(test)["per_pile"],
        cut.score(test)["per_pile"],
    ]


def held_out():
    for name in ("E50", "B50", "E30", "B30"):
        sorts = real_sorts(outside(), name)
        scores = [
            held_out_scores(sorts, k, n) for k in range(4, 13, 2) for n in range(20)
        ]
        ours, ward, from_piles, off, ward_off = np.mean(scores, axis=0)
        case = f"UXtweak {name}, 10 of 40 people held out, k = 4 to 12"
        measure = "the menu's adjusted Rand index"
        yield Result(case, measure, ours, "Ward's cut", ward, "no lower", ours >= ward)
        yield Result(case, measure, ours, "a menu from summary piles", from_piles)
        yield Result(
            case, "summary piles' mismatches a pile", off, "Ward's cut", ward_off
        )


def report_at_scale():
    """Print a whole report's CPU seconds and peak memory. Runs in its own process."""
    sorts, _ = piles.simulate(1000, 100, piles=6, segments=3, swaps=12, seed=1)
    facts = pd.DataFrame({"role": list("ab") * 500}, sorts.participants)
    found = piles.scan(replace(sorts, facts=facts), seed=1).fit()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("report.html", "tables.xlsx"):
            marketlit.report(found, Path(folder, name))
    print(json.dumps([time.process_time(), peak_megabytes()]))


def whole_report():
    code = "from tools.bench.piles import report_at_scale; report_at_scale()"
    seconds, megabytes = json.loads(in_new_process(code)[0])
    case = "1,000 people x 100 cards: scan, fit, page and workbook"
    yield under(case, "CPU s, with imports", seconds, 20)
    yield under(case, "peak MB", megabytes, 1000)


def at_scale(people):
    """Print the seconds, peak memory and success of a fit. Runs in its own process."""
    piles.fit(datasets.kinship(), 2)
    sorts, truth = piles.simulate(people, 200, piles=5, segments=10, swaps=8, seed=1)
    found, seconds = timed(lambda: piles.fit(sorts, 50, seed=1))
    right = set(map(tuple, found.piles.values)) & set(map(tuple, truth.values))
    problem = prepare(sorts)
    _, short = timed(partial(search_once, problem, 50, [1], patience=100))
    print(json.dumps([seconds, peak_megabytes(), len(right), short]))


def scale():
    code = "from tools.bench.piles import at_scale; at_scale({})"
    small, large = (
        json.loads(in_new_process(code.format(n))[0]) for n in (2_000, 20_000)
    )
    case = "100,000 piles x 200 cards, k = 50"
    yield under(case, "CPU s", large[0], 10)
    yield under(case, "peak MB", large[1], 600)
    yield Result(case, "planted piles found", large[2], target="50", met=large[2] == 50)
    yield under(
        case, "time of a search, over a tenth of the data", large[3] / small[3], 12
    )
    yield under(case, "peak memory, over a tenth of the data", large[1] / small[1], 12)


def first_fit():
    code = (
        "import time; from marketlit import datasets, piles\n"
        "sorts = datasets.kinship()\n"
        "start = time.process_time(); piles.fit(sorts, 8, seed=1)\n"
        "print(time.process_time() - start)"
    )
    with tempfile.TemporaryDirectory() as cache:
        seconds = float(in_new_process(code, cache)[0])
    yield under("kinship", "first fit with an empty cache, CPU s", seconds, 15)


def kinship_extras():
    kinship = datasets.kinship()
    fits = [piles.fit(kinship, k, seed=1) for k in KS]
    piles.certify(fits[0])
    proofs = [timed(partial(piles.certify, found)) for found in fits]
    slowest = max(seconds if proof.optimal else np.inf for proof, seconds in proofs)
    yield under("kinship", "slowest of five proofs, CPU s", slowest, 2)
    scanned = piles.scan(kinship, seed=1)
    moves = [timed(partial(move_widget, scanned, k))[1] for k in scanned.table.index]
    yield under("kinship", "slowest move of the widget, CPU ms", 1e3 * max(moves), 200)


def two_cores():
    from joblib import parallel_config

    sorts, _ = comparison_set(72, 0)
    call = partial(piles.fit, sorts, 40, restarts=20, seed=1)
    seconds = []
    for workers in (1, 2):
        with parallel_config(backend="threading", n_jobs=workers):
            seconds.append(timed(call, time.perf_counter)[1])
    gain = seconds[0] / seconds[1]
    case, measure = "comparison set 72, 20 searches", "speed on two cores over one"
    yield Result(case, measure, gain, target="at least 1.7", met=gain >= 1.7)


def targets():
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # idle BLAS threads would count against the peers
        for part in (
            real_files,
            paper_designs,
            held_out,
            whole_report,
            kinship_extras,
            scale,
            first_fit,
            two_cores,
        ):
            yield from part()


def move_widget(scanned, k):
    return table_html(piles_at(scanned, k)[1])


def write_layouts(sorts, folder):
    """The study as a file for each reader."""
    pile, card = sorts.piles.nonzero()
    long = {"participant": sorts.owner[pile], "item": sorts.items[card], "pile": pile}
    long = pd.DataFrame(long).assign(pile=pile - sorts.starts[sorts.owner[pile]])
    long.to_csv(folder / "read.csv", index=False)
    long.pivot(index="item", columns="participant", values="pile").to_csv(
        folder / "read_matrix.csv"
    )
    rows = pd.DataFrame(sorts.piles.view("i1"), sorts.owner, sorts.items)
    rows.to_csv(folder / "read_rows.csv", index_label="participant")


def calls(large):
    from marketlit.core.figure import png

    people, cards, k = 10_000 if large else 1_000, 100, 20
    simulate = partial(piles.simulate, people, cards, piles=4, segments=k // 4, seed=1)
    yield "piles.simulate", simulate
    yield "piles.simulate_copies", partial(piles.simulate_copies, people, cards, seed=1)
    sorts = simulate()[0]
    with tempfile.TemporaryDirectory() as folder:
        write_layouts(sorts, Path(folder))
        for name in ("read", "read_matrix", "read_rows"):
            yield (
                f"piles.{name}",
                partial(getattr(piles, name), Path(folder, f"{name}.csv")),
            )
    fit, scan = (
        partial(piles.fit, sorts, k, seed=1),
        partial(piles.scan, sorts, range(1, 31), seed=1),
    )
    yield "piles.fit", fit
    yield "piles.fit, one to one", partial(fit, one_to_one=True)
    yield "piles.scan", scan
    found, scanned = fit(), scan()
    yield "piles.certify", partial(piles.certify, found)
    yield "piles.explore, one move", partial(move_widget, scanned, k)
    yield "PilesFit.stability, 10 resamples", partial(found.stability, 10)
    for name in ("summary", "tables", "findings"):
        yield f"PilesFit.{name}", getattr(found, name)
    yield "PilesFit.score", partial(found.score, sorts)
    yield "PilesFit.plot", lambda: png(found.plot(), 96)
    for name in ("agreement", "menu", "product_map", "segments"):
        yield f"piles.{name}", partial(getattr(piles, name), sorts, seed=2)
    halves = np.arange(len(sorts.seen)) % 2
    yield "piles.compare_groups", partial(piles.compare_groups, sorts, halves, seed=2)
    yield "piles.similarity", partial(piles.similarity, sorts)
    yield "piles.plot_similarity", lambda: png(piles.plot_similarity(sorts), 96)
    yield "piles.plot_dendrogram", lambda: png(piles.plot_dendrogram(sorts), 96)
