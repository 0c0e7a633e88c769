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
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import pandas as pd

from tools.bench.harness import ROOT, in_new_process, peak_megabytes, timed

TIMINGS = ROOT / "nbs" / "guide" / "timings"
SHORTEST = 0.1  # seconds; the ratio of two shorter times is mostly noise


def time_calls(topic, plan):
    """Print a JSON line for each of a topic's calls. Runs in a process of its own."""
    for large, repeat in plan:
        for name, call in import_module(f"tools.bench.{topic}").calls(large):
            Path("/proc/self/clear_refs").write_text("5")  # reset the peak
            seconds = [timed(call, time.perf_counter)[1] for _ in range(repeat)]
            print("\ntimed", json.dumps([name, large, seconds, peak_megabytes()]))


def measure_calls(topic):
    """Wall seconds with an empty kernel cache, then with the cache that filled."""

    def measure(cache, plan):
        code = f"import tools.bench.__main__ as m; m.time_calls{topic, plan}"
        lines = in_new_process(code, cache)[0].splitlines()
        return [json.loads(line[6:]) for line in lines if line.startswith("timed ")]

    rows = {}
    with tempfile.TemporaryDirectory() as cache:
        for name, _, (seconds,), _ in measure(cache, [(False, 1)]):
            rows[name] = {"empty cache": seconds}
        for name, large, seconds, peak in measure(cache, [(False, 2), (True, 1)]):
            names = (
                ["10x", "10x peak MB"] if large else ["first call", "again", "peak MB"]
            )
            rows[name] |= dict(zip(names, [*seconds, peak], strict=True))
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
