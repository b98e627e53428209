# SPDX-License-Identifier: Apache-2.0
"""Small simulations and their output folders, each made once. REKO_BIN names the drivers' folder."""

import json
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("REKO_BIN", ROOT / "build/openmp/bin")).resolve()
SCRATCH = tempfile.TemporaryDirectory(prefix="reko-plots-")

# The driver, and the options of simulate and of run.
SAMPLES = {
    "alice": ("reko-alice", "--events 3 --system pp --dn-deta 25 --pile-up 0", ""),
    "frames": ("reko-alice", "--events 1 --system pp --rate 50 --length 0.5", "--set slice_core=200"),
    "cms": ("reko-cms", "--events 2 --pile-up 1 --format csv", "--geometry approximate"),
    "lhcb": ("reko-lhcb", "--events 12", ""),
    "mu3e": ("reko-mu3e", "--events 300 --signal 0.3 --format csv", ""),
    "silicon": ("reko-silicon", "--events 2 --pileup 10 --layout compact", ""),
}


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def start(sample: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [BIN / SAMPLES[sample][0], *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | {"OMP_NUM_THREADS": "1"}
    )


def written_by(sample: str, *arguments: str | Path) -> Path:
    folder = new_folder()
    outcome = start(sample, *arguments, "--output", folder)
    assert outcome.returncode == 0, outcome.stderr
    return folder


@cache
def simulation(sample: str) -> Path:
    return written_by(sample, "simulate", "--seed", "1", *SAMPLES[sample][1].split())


@cache
def output(sample: str, options: str = "--details") -> Path:
    return written_by(sample, "run", simulation(sample), *SAMPLES[sample][2].split(), *options.split())


def report(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "report.json").read_text())


def table(sample: str, name: str) -> pd.DataFrame:
    return pd.read_csv(output(sample) / f"{name}.csv")


def copy_of(folder: Path, *without: str, **changes: object) -> Path:
    """With these keys of the report left out or changed."""
    copy = Path(shutil.copytree(folder, new_folder() / "copy"))
    kept = {key: value for key, value in report(copy).items() if key not in without}
    (copy / "report.json").write_text(json.dumps(kept | changes))
    return copy
