"""Latent classes beside flexmix and a vectorised NumPy EM.

Each side fits three classes, and compilation is not counted. We make our default 50
starts and give standard errors, without the held-out check, which no peer makes.
The NumPy EM makes as many starts; flexmix makes one, and is left out if R lacks it.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from marketlit import conjoint, datasets
from marketlit.core.ragged import owners
from tools.bench import surveys
from tools.bench.harness import Result, outside, timed

CLASSES, STARTS = 3, 50
fit_classes = partial(conjoint.fit_classes, seed=1, progress=False)


def calls(large):
    people, made = 3_000 if large else 300, {}

    def simulate():
        made["study"], truth = conjoint.simulate_classes(people, seed=1)
        made["groups"] = truth.classes % 2

    def fit():
        made["fit"] = fit_classes(made["study"], 3, check=False)

    yield "conjoint.simulate_classes", simulate
    yield "fit_classes, 3 classes, unchecked", fit
    yield "conjoint.fit_classes", lambda: fit_classes(made["study"])
    yield "ClassFit.findings", lambda: made["fit"].findings()
    yield "ClassFit.profile", lambda: made["fit"].profile(made["groups"])
    yield "conjoint.marginal_means", lambda: conjoint.marginal_means(made["study"])
    yield "conjoint.amce", lambda: conjoint.amce(made["study"], made["groups"])


def numpy_em(study, seed):
    """EM with one Newton step a class, from a random membership."""
    rows = study.differences().rows
    rows = rows.reshape(len(study.tasks), -1, rows.shape[1])  # tasks of one size
    flat, start = rows.reshape(-1, rows.shape[2]), study.person_start[:-1]
    shares = np.random.default_rng(seed).dirichlet(np.ones(CLASSES), len(start))
    beta, height = np.zeros((CLASSES, flat.shape[1])), -np.inf
    odds = np.ones((CLASSES, *rows.shape[:2]))
    for _ in range(500):
        p = odds / (1 + odds.sum(axis=2, keepdims=True))
        for c, weights in enumerate(shares[study.owner].T):
            m = np.einsum("tj,tjk->tk", p[c], rows)
            curve = flat.T * (p[c] * weights[:, None]).ravel() @ flat
            beta[c] += np.linalg.solve(curve - m.T * weights @ m, weights @ m)
        odds = np.exp(-beta @ flat.T).reshape(odds.shape)
        joint = np.add.reduceat(-np.log1p(odds.sum(axis=2)).T, start)
        joint += np.log(shares.mean(axis=0))
        each = logsumexp(joint, axis=1, keepdims=True)
        shares, before, height = np.exp(joint - each), height, each.sum()
        if height - before < 1e-7 * abs(height):
            break
    return height


def flexmix(study):
    """Its log-likelihood and CPU seconds, or None if it is not installed."""
    task = owners(study.task_start)
    chosen = np.isin(np.arange(len(task)), study.chosen_rows).astype(int)
    roles = {"person": study.owner[task] + 1, "task": task + 1, "chosen": chosen}
    script = Path(__file__).with_name("classes_flexmix.R")
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(roles).join(pd.DataFrame(study.design))
        table.to_csv(path := Path(folder, "study.csv"), index=False)
        command = ["Rscript", script, path, str(CLASSES)]
        done = subprocess.run(command, capture_output=True, text=True)
    if "no package called" in done.stderr:
        return None
    done.check_returncode()
    return tuple(map(float, done.stdout.split()))


def best_of_starts(study):
    return max(numpy_em(study, seed) for seed in range(STARTS))


def targets():
    studies = {
        "electricity": datasets.electricity(),
        "camera": surveys.camera(outside()),
    }
    fit_classes(studies["electricity"], 2, check=False)  # compile
    for case, study in studies.items():
        fit, seconds = timed(partial(fit_classes, study, CLASSES, check=False))
        peers = {
            f"NumPy EM, {STARTS} starts": timed(partial(best_of_starts, study)),
            "flexmix, 1 start": flexmix(study),
        }
        for peer, found in peers.items():
            if found:
                ours, (height, theirs) = fit.log_likelihood, found
                met = bool(10 * seconds <= theirs)
                yield Result(case, "CPU seconds", seconds, peer, theirs, "10x", met)
                met = bool(ours > height - 1e-3)
                yield Result(
                    case, "log-likelihood", ours, peer, height, "no lower", met
                )
