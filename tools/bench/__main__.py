"""Run benchmarks, and store their figures for the manual's benchmarks page.

python -m tools.bench                    # everything
python -m tools.bench piles hb           # some topics
python -m tools.bench piles --only calls # or targets
"""

import argparse
import json
import pkgutil
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import pandas as pd

from tools.bench.harness import ROOT, in_new_process, peak_megabytes, timed

TIMINGS = ROOT / "nbs" / "guide" / "timings"
PEAKS = {"again": "peak MB", "10x": "10x peak MB"}
SHORTEST = 0.1  # seconds; the ratio of two shorter times is mostly noise


def time_calls(topic, rounds):
    """Print a JSON line for each of a topic's calls. Runs in a process of its own."""
    for column in rounds:  # each makes its data afresh, so that nothing is remembered
        for name, call in import_module(f"tools.bench.{topic}").calls(column == "10x"):
            Path("/proc/self/clear_refs").write_text("5")  # reset the peak
            found = {column: timed(call, time.perf_counter)[1]}
            if column in PEAKS:
                found[PEAKS[column]] = peak_megabytes()
            print("\ntimed", json.dumps([name, found]))


def measure_calls(topic):
    """Wall seconds with an empty kernel cache, then with the cache that filled."""
    rows = defaultdict(dict)
    with tempfile.TemporaryDirectory() as cache:
        for rounds in ["empty cache"], ["first call", "again", "10x"]:
            code = f"import tools.bench.__main__ as m; m.time_calls{topic, rounds}"
            for line in in_new_process(code, cache)[0].splitlines():
                if line.startswith("timed "):
                    name, found = json.loads(line.removeprefix("timed "))
                    rows[name] |= found
    table = pd.DataFrame.from_dict(rows, orient="index").reset_index(names="call")
    growth = (table["10x"] / table["again"]).where(table["10x"] > SHORTEST)
    return table.assign(growth=growth)


def measure_targets(module):
    results = []
    for result in module.targets():
        print(result, flush=True)
        results.append(asdict(result))
    return pd.DataFrame(results)


def store(table, name):
    TIMINGS.mkdir(exist_ok=True)
    table.to_csv(TIMINGS / f"{name}.csv", index=False, float_format="%.4g")
    print(table.to_string(index=False, float_format="{:.3g}".format, na_rep=""))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("topics", nargs="*")
    parser.add_argument("--only", choices=["targets", "calls"])
    args = parser.parse_args()
    found = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)])]
    for topic in args.topics or found:
        module = import_module(f"tools.bench.{topic}")
        if hasattr(module, "targets") and args.only != "calls":
            store(measure_targets(module), topic)
        if hasattr(module, "calls") and args.only != "targets":
            store(measure_calls(topic), f"{topic}_calls")


if __name__ == "__main__":
    main()
