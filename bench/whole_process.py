# SPDX-License-Identifier: Apache-2.0
"""Times the drivers as whole processes, from files in the page cache to results, with no truth.

    python3 bench/whole_process.py BIN FOLDER [--scale S] [--only CASE...] [--forms none,hdf5,csv] [--ranks N]

Each input is a simulation, repeated to fill a file of up to 1 GB, which is named as often as the run needs. The inputs
stay in FOLDER for later calls. At --scale 1 the runs suit a GPU with 16 cores, and need 30 GB of disk.
"""

import argparse
import math
import os
import shutil
import struct
import subprocess
import sys
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


def inflated(mdf: bytes) -> bytes:
    """The same records uncompressed and with no checksum, as Allen writes them."""
    records, start = [], 0
    while start < len(mdf):
        size, layout = struct.unpack_from("<I13xB", mdf, start)
        body = start + 20 + 4 * (layout & 15)
        banks = zlib.decompress(mdf[body + 9 : start + size])
        sizes = struct.pack("<4IB", *[body - start + len(banks)] * 3, 0, 0)
        records.append(sizes + mdf[start + 17 : body] + banks)
        start += size
    return b"".join(records)


def ten_times_as_long(frame: bytes) -> bytes:
    """A time frame of 1.1 ms, followed by nine copies whose collisions come ever later. See docs/alice-frames.md."""
    head = struct.Struct("<8sIIiffIddI3I3III")
    blocks, start = [], 0
    while start < len(frame):
        fields = list(head.unpack_from(frame, start))
        floats = 3 - (fields[6] & 1) + (fields[6] >> 1 & 1)  # of a cluster, by the flags for pads and charges
        body = start + head.size + 4
        start = body + (4 * floats + 2) * fields[13] + 17 * (fields[14] + fields[15])
        blocks += [(fields[7] + 1100 * copy, fields, memoryview(frame)[body:start]) for copy in range(10)]
    parts: list[bytes | memoryview] = []
    first = [0, 0, 0]
    for index, (origin, fields, columns) in enumerate(sorted(blocks, key=lambda block: block[0])):
        flags = fields[6] & 3 | (4 if index == len(blocks) - 1 else 0)
        header = head.pack(*fields[:6], flags, origin, origin + 100, index, *first, *fields[13:])
        parts += [header, struct.pack("<I", zlib.crc32(header)), columns]
        first = [before + count for before, count in zip(first, fields[13:16])]
    return b"".join(parts)


@dataclass(frozen=True)
class Case:
    name: str
    simulation: str  # the driver, and its options for simulate
    simulated: int
    file: str
    events: dict[str, int]  # of a run, for each form of output
    options: str = ""
    convert: Callable[[bytes], bytes] = bytes


FRAME = "alice --system pbpb --rate 50 --length 1.1 --distortions 5 --no-truth"
CASES = [
    Case("lhcb-zlib", "lhcb --format mdf", 2000, "events.mdf", {"none": 3_000_000, "hdf5": 600_000, "csv": 150_000}),
    Case("lhcb-plain", "lhcb --format mdf", 2000, "events.mdf", {"none": 6_000_000}, convert=inflated),
    Case("cms", "cms --pile-up 70", 32, "events.fed", {"none": 80_000, "hdf5": 5000, "csv": 1500}),
    Case("central", "alice --system central", 3, "clusters.tpc", {"none": 1200, "hdf5": 700, "csv": 240}),
    Case("mu3e", "mu3e", 200_000, "hits.chunks", {"none": 200_000_000, "hdf5": 150_000_000}, "--set tracks=false"),
    Case("mu3e-tracks", "mu3e", 200_000, "hits.chunks", {"csv": 6_000_000}),
    Case("mu3e-text", "mu3e --format csv", 600_000, "hits.csv", {"none": 6_000_000}, "--set tracks=false"),
    Case("frame", FRAME, 1, "clusters.tpc", {"none": 1}, convert=ten_times_as_long),
]


def prepare(case: Case, programs: Path, folder: Path, scale: float) -> tuple[Path, int]:
    """The input file, and how many events it has."""
    driver, *options = case.simulation.split()
    simulated = min(case.simulated, math.ceil(scale * max(case.events.values())))
    folder /= f"{case.name}-{simulated}"
    if not (folder / case.file).exists():
        command = [programs / f"reko-{driver}", "simulate", "--events", str(simulated), "--seed", "11", *options]
        subprocess.run([*map(str, command), "--output", str(folder)], check=True, stdout=subprocess.DEVNULL)
        for truth in [*folder.glob("*.truth"), *folder.glob("MC_*")]:
            shutil.rmtree(truth) if truth.is_dir() else truth.unlink()
    once = folder / case.file
    if once.suffix == ".csv":  # a table cannot have an event twice
        return once, simulated
    if (folder / "input").exists():
        name, events = (folder / "input").read_text().split()
        return folder / name, int(events)
    content = case.convert(once.read_bytes())
    copies = max(1, min(10**9 // len(content), math.ceil(scale * min(case.events.values()) / simulated)))
    repeated = folder / f"{copies}-{case.file}"
    with repeated.open("wb") as file:
        file.writelines([content] * copies)
    if (distortions := once.with_suffix(".map")).exists():
        shutil.copy(distortions, repeated.with_suffix(".map"))
    (folder / "input").write_text(f"{repeated.name} {copies * simulated}")
    return repeated, copies * simulated


def timed(command: list[str]) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of all cores, and the largest resident memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command[:8])} ... failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bin", type=Path, help="the folder that holds the drivers")
    parser.add_argument("folder", type=Path, help="where inputs and results are written")
    parser.add_argument("--scale", type=float, default=1, help="of the number of events; 0.01 suits two cores")
    parser.add_argument("--only", nargs="+", default=[c.name for c in CASES], choices=[c.name for c in CASES])
    parser.add_argument("--forms", default="none,hdf5,csv", help="of output; with none of these, only write the inputs")
    parser.add_argument("--ranks", type=int, default=1, help="share the cores and each run among so many MPI ranks")
    parser.add_argument("--options", default="", help="more for each run, as in --options='--batch 4'")
    given = parser.parse_args()
    cases = [case for case in CASES if case.name in given.only]
    with ThreadPoolExecutor() as pool:
        inputs = list(pool.map(lambda case: prepare(case, given.bin, given.folder, given.scale), cases))
    threads = f"OMP_NUM_THREADS={max(1, len(os.sched_getaffinity(0)) // given.ranks)}"
    launcher = ["mpirun", "-n", str(given.ranks), "--bind-to", "none", "-x", threads] if given.ranks > 1 else []
    results = given.folder / "results"
    print("| Case | Output | Events | Seconds | Events/s | Busy cores | Peak MB | MB written |\n" + "|---" * 8 + "|")
    for case, (file, in_file) in zip(cases, inputs):
        for form in (form for form in given.forms.split(",") if form in case.events):
            times = math.ceil(given.scale * case.events[form] / in_file)
            command = [*launcher, str(given.bin / f"reko-{case.simulation.split()[0]}"), "run", *[str(file)] * times]
            command += case.options.split() + given.options.split()
            command += [] if form == "none" else ["--output", str(results)]
            seconds, busy, peak = timed(command + (["--output-format", form] if form == "hdf5" else []))
            written = sum(table.stat().st_size for table in results.glob("*")) / 1e6
            shutil.rmtree(results, ignore_errors=True)
            events = times * in_file
            figures = f"{events} | {seconds:.2f} | {events / seconds:,.1f} | {busy / seconds:.1f} | {peak:.0f}"
            print(f"| {case.name} | {form} | {figures} | {written:.0f} |", flush=True)


if __name__ == "__main__":
    main()
