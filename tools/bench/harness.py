"""What the benchmark topics share.

A topic is a module of this package with either or both of:

- `calls(large)`, which yields a name and a thunk for each public function, on a
  simulated study that has ten times the people if `large`;
- `targets()`, which yields a `Result` for each figure that we hold ourselves to.
"""

import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Result:
    """One measurement, beside a peer's from the same run if there is one."""

    case: str
    measure: str
    ours: float
    peer: str = ""
    theirs: float = math.nan
    target: str = ""
    met: bool | None = None


def outside():
    """The folder of real files that we may read but not distribute."""
    if not (folder := os.environ.get("MARKETLIT_TEST_DATA")):
        sys.exit("Set MARKETLIT_TEST_DATA to the folder of real data files.")
    return Path(folder)


def timed(call, clock=time.process_time):
    """What `call()` returns, and its seconds: CPU seconds unless `clock` differs."""
    start = clock()
    value = call()
    return value, clock() - start


def peak_megabytes():
    """The most memory that this process has held (Linux)."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def in_new_process(code, cache=None):
    """Run Python `code` afresh; return its output and its wall seconds.

    `cache` is a folder for compiled kernels: pass an empty one to time compilation.
    """
    env = os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    command = [sys.executable, "-c", code]
    return timed(
        lambda: subprocess.check_output(command, cwd=ROOT, env=env, text=True),
        time.perf_counter,
    )
