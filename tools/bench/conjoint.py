"""Conjoint readers, summaries and the pooled logit."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from marketlit import conjoint
from tools.bench.harness import Result, in_new_process, timed

ROLES = {"respondent": "respondent", "task": "task", "choice": "chosen"}
TEN = {f"a{n}": [f"level {k}" for k in range(4)] for n in range(9)} | {
    "price": [1.49, 1.99, 2.49, 2.99]
}
FOUR = {name: TEN[name] for name in ("a0", "a1", "a2", "price")}


def _other_layouts(long, names, folder):
    """One survey written in each other layout, as calls that read it back."""
    wide = long.pivot(index=["respondent", "task"], columns="alternative")
    picks = wide["chosen"].idxmax(axis=1)
    cells = wide[names].set_axis([f"{a}_{n}" for a, n in wide[names]], axis=1)
    cells.assign(chosen=picks).to_csv(path := folder / "wide.csv")
    options = {"alternatives": [1, 2, 3], "attributes": names}
    yield "read_wide", partial(conjoint.read_wide, path, **ROLES, **options)

    keys = {"respondent": "Version", "task": "Task", "alternative": "Concept"}
    design = long[[*keys, *names]].rename(columns=keys)
    design.to_csv(folder / "design.csv", index=False)
    answers = picks.unstack().add_prefix("Random").rename_axis("sys_RespNum")
    answers.assign(sys_CBCVersion=answers.index).to_csv(folder / "answers.csv")
    files = folder / "design.csv", folder / "answers.csv"
    yield "read_sawtooth", partial(conjoint.read_sawtooth, *files)

    fields = wide[names].unstack()
    rows = {name: n + 1 for n, name in enumerate(names)}
    fields.columns = [f"F-{t}-{j}-{rows[name]}" for name, j, t in fields]
    tasks = range(1, answers.shape[1] + 1)
    titles = {f"F-{t}-{rows[name]}": name for t in tasks for name in names}
    export = answers.assign(**titles).join(fields).rename_axis("ResponseId")
    export.to_csv(path := folder / "export.csv")
    yield (
        "read_qualtrics",
        partial(conjoint.read_qualtrics, path, choices=list(answers)),
    )

    codes = np.column_stack([long[name].factorize()[0] + 1 for name in names])
    concepts = [" ".join(map(str, row)) for row in codes.tolist()]
    lines = []
    for n, ((person, task), pick) in enumerate(picks.items()):
        lines += [f"{person} 0 {len(names)} {len(tasks)} 0"] * (task == 1)
        lines += ["3 1", *concepts[3 * n : 3 * n + 3], f"{pick} 9"]
    (path := folder / "survey.cho").write_text("\n".join(lines))
    yield "read_cho", partial(conjoint.read_cho, path)


def calls(large):
    people, attributes = 5_000 if large else 500, TEN
    simulate = partial(conjoint.simulate, people, 12, attributes=attributes, seed=1)
    yield "simulate", simulate
    study, truth = simulate()
    train, test = study.split(last=2)
    with tempfile.TemporaryDirectory() as name:
        long, path = study.to_frame(), Path(name) / "long.csv"
        long.to_csv(path, index=False)
        yield "read", partial(conjoint.read, path, **ROLES, attributes=list(attributes))
        yield from _other_layouts(long, list(attributes), Path(name))
    yield "answer", partial(conjoint.answer, study, truth.weights, seed=1)
    yield "Study.split", partial(study.split, random=2, seed=1)
    yield "counts", partial(conjoint.counts, study)
    yield "fit_logit", partial(conjoint.fit_logit, train)
    pooled = conjoint.fit_logit(train)
    yield "partworths", truth.partworths
    yield "importances", partial(conjoint.importances, pooled, intervals=True)
    yield "zero_centred_diffs", partial(conjoint.zero_centred_diffs, truth)
    yield "findings", truth.findings
    yield "plot", truth.plot
    yield "score", partial(truth.score, test)
    yield "compare", partial(conjoint.compare, [truth, pooled], test)
    yield "respondent_quality", partial(conjoint.respondent_quality, truth)


def _against_xlogit(attributes):
    from xlogit import MultinomialLogit

    study, _ = conjoint.simulate(10_000, 10, attributes=attributes, seed=1)
    long, peer = study.to_frame(), MultinomialLogit()
    conjoint.fit_logit(study.take(study.owner < 100))  # compile
    fit, ours = timed(partial(conjoint.fit_logit, study))
    data = study.design, long["chosen"].to_numpy(), list(study.coding.columns)
    ids = {"alts": long["alternative"].to_numpy(), "ids": np.arange(len(long)) // 3}
    _, theirs = timed(partial(peer.fit, *data, **ids, verbose=0))
    met = theirs >= 2 * ours and fit.log_likelihood > peer.loglikelihood - 1e-3
    case = f"fit_logit, 100,000 tasks, {len(study.coding.columns)} parameters"
    target = "2x, with a log-likelihood as high"
    return Result(case, "CPU seconds", ours, "xlogit", theirs, target, bool(met))


READ = """
from marketlit import conjoint
from tools.bench.harness import peak_megabytes, timed
_, seconds = timed(lambda: conjoint.read({path!r}, **{roles}, attributes={names}))
print(seconds, peak_megabytes())
"""


def targets():
    yield from map(_against_xlogit, (FOUR, TEN))
    study, _ = conjoint.simulate(50_000, 10, 4, attributes=TEN, seed=1)
    with tempfile.TemporaryDirectory() as name:
        study.to_frame().to_csv(path := f"{name}/long.csv", index=False)
        output, _ = in_new_process(READ.format(path=path, roles=ROLES, names=list(TEN)))
    seconds, megabytes = map(float, output.split())
    case = "read, 2 million rows, 10 attributes"
    yield Result(case, "CPU seconds", seconds, target="under 10", met=seconds < 10)
    yield Result(case, "peak MB", megabytes, target="under 1,500", met=megabytes < 1500)
