"""Importing, the command line, Ctrl-C, saving and reports."""

import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import marketlit
from marketlit import conjoint, datasets, demand, piles
from tools.bench.harness import ROOT, Result, in_new_process, peak_megabytes

SURVEY = "--respondent respondent --task task --choice chosen --attributes"
ATTRIBUTES = "price,contract_years,local,well_known,time_of_day,seasonal"
LINES = {
    "electricity": f"conjoint {{}} {SURVEY} {ATTRIBUTES}",
    "yogurt": "demand {}",
    "kinship": "piles {} --item term",
}


def program(line):
    return (
        f"from marketlit.cli import main; main({line.split()}, standalone_mode=False)"
    )


def seconds_to_interrupt(line):
    command = [sys.executable, "-c", program(line)]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        process.stderr.read(1)  # the progress bar has appeared
        time.sleep(2)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.communicate()
        return time.perf_counter() - start


def under(limit, case, seconds):
    return Result(case, "wall s", seconds, target=f"< {limit}", met=seconds < limit)


def targets():
    yield under(1, "import marketlit", in_new_process("import marketlit")[1])
    with tempfile.TemporaryDirectory() as folder:
        cache, out = Path(folder, "cache"), f" --out {folder}/out --overwrite"
        seconds = in_new_process(program("demo" + out), cache)[1]
        yield under(240, "marketlit demo, empty cache", seconds)
        for name, line in LINES.items():
            datasets.table(name).to_csv(
                file := Path(folder, f"{name}.csv"), index=False
            )
            case, line = (
                f"marketlit {line.split()[0]} on {name}",
                line.format(file) + out,
            )
            code = f"{program(line + ' --seed 1')}\n"
            code += (
                f"from {peak_megabytes.__module__} import *; print(peak_megabytes())"
            )
            output, seconds = in_new_process(code, cache)
            yield Result(f"{case}, three files written", "wall s", seconds)
            yield Result(
                f"{case}, three files written", "peak MB", float(output.split()[-1])
            )
            if name != "kinship":
                waited = seconds_to_interrupt(f"{line} --draws 1000000")
                yield under(2, f"{case}, Ctrl-C to exit", waited)


def calls(large):
    quick = {"draws": 100, "chains": 2, "seed": 1, "progress": False}
    size = 10 if large else 1
    study, _ = conjoint.simulate(500 * size, seed=1)
    panel, _ = demand.simulate(households=100 * size, products=6, seed=1)
    sorts, _ = piles.simulate(300 * size, 60, seed=1)
    fits = {
        "conjoint": conjoint.fit_hb(study, **quick),
        "demand": demand.fit_sequential(panel, **quick),
        "piles": piles.fit(sorts, k=8, seed=1),
    }
    with tempfile.TemporaryDirectory() as folder:
        for family, fit in fits.items():
            path = Path(folder, family)
            yield f"save, {family}", partial(marketlit.save, fit, path)
            yield f"load, {family}", partial(marketlit.load, path)
            for kind in (".html", ".xlsx"):
                write = partial(marketlit.report, fit, path.with_suffix(kind))
                yield f"report, {family}, {kind}", write
