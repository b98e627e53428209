# SPDX-License-Identifier: Apache-2.0
"""Writes the slowest single events that we know for each pipeline, and times the drivers on them.

    python3 bench/worst_events.py BIN FOLDER [--only WORD]

Each event lies just inside a limit, since one beyond it is refused at once. The seeds are fixed.
"""

import argparse
import csv
import json
import math
import random
import struct
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path

Point = tuple[float, float, float]


def write_table(path: Path, header: str, rows: Iterable[str]) -> Path:
    path.write_text("\n".join([header, *rows, ""]))
    return path


def simulate(driver: Path, folder: Path, form: str) -> None:
    command = [str(driver), "simulate", "--events", "1", "--seed", "1", "--format", form, "--output", str(folder)]
    subprocess.run(command, check=True, capture_output=True)


# LHCb, in mm. Even modules lie at x > 0, and each odd one 12 mm further along z, at x < 0.

PAIR_Z = [-287.5, -262.5, -237.5, -212.5, -137.5, *(-62.5 + 25 * i for i in range(14)), 312.5, 387.5, 487.5, 587.5]
PAIR_Z += [637.5, 687.5, 737.5]
MODULE_Z = [z + step for z in PAIR_Z for step in (0, 12)]


def write_velo_hits(folder: Path, modules: list[list[Point]]) -> Path:
    hits = [hit for module in modules for hit in module]
    event: dict[str, object] = {name: [round(hit[axis], 4) for hit in hits] for axis, name in enumerate("xyz")}
    event["module_prefix_sum"] = [0, *accumulate(map(len, modules))]
    (folder / "event.json").write_text(json.dumps(event))
    return folder / "event.json"


def velo_random_pixels(driver: Path, folder: Path) -> Path:
    """Nearly the 131,072 words that an event may have. At this density the clusters are mazes, slow to label."""
    simulate(driver, folder, "bin")  # for its geometry
    banks = []
    for sensor in range(5):
        words = [random.randrange(1, 256) | row << 8 | column << 14 for column in range(384) for row in range(64)]
        random.shuffle(words)
        banks.append(struct.pack(f"<{len(words) + 2}I", sensor, len(words), *words))
    table = struct.pack(f"<{len(banks) + 2}I", len(banks), 0, *accumulate(map(len, banks)))
    (folder / "event.bin").write_bytes(table + b"".join(banks))
    return folder / "event.bin"


def velo_wedges(_driver: Path, folder: Path) -> Path:
    """No hit is used up by a track, and the empty wedges look dead, so each hit also seeds over other layers."""
    modules = []
    for module, z in enumerate(MODULE_Z):
        wedges = [wedge for wedge in range(16) if (wedge + module // 2) % 2 == 0]
        hits = []
        for _ in range(1260):
            phi = math.pi * (module % 2 - 0.5 + (random.choice(wedges) + random.random()) / 16)
            radius = random.uniform(5, 42)
            hits.append((radius * math.cos(phi), radius * math.sin(phi), z))
        modules.append(hits)
    return write_velo_hits(folder, modules)


def velo_pile_up(_driver: Path, folder: Path) -> Path:
    """The vertex finders' worst: nearly their 256 seeds, and as many tracks as 65,535 hits allow."""
    modules: list[list[Point]] = [[] for _ in MODULE_Z]
    for track in range(13_000):
        origin = 2.0 * (track * 37 % 240) - 240
        phi, slope = math.tau * track / 13_000, random.uniform(0.05, 0.25)  # evenly in azimuth, so no layer is crowded
        own = range(0 if math.cos(phi) > 0 else 1, len(MODULE_Z), 2)
        for module in [m for m in own if 5 < slope * (MODULE_Z[m] - origin) < 42][:5]:
            radius = slope * (MODULE_Z[module] - origin)
            modules[module].append((radius * math.cos(phi), radius * math.sin(phi), MODULE_Z[module]))
    return write_velo_hits(folder, modules)


# CMS. Buffers are in the lite mode, with the full header; docs/unpacking.md has the layout.

FIRST_FED = 50


def crc_step(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


CRC_TABLE = [crc_step(byte) for byte in range(256)]


def swap_words(data: bytes) -> bytes:
    count = len(data) // 8
    return struct.pack(f">{count}Q", *struct.unpack(f"<{count}Q", data))


def fed_crc(buffer: bytes) -> int:
    crc = 0xFFFF
    for byte in swap_words(buffer):
        crc = (crc << 8 & 0xFFFF) ^ CRC_TABLE[crc >> 8 ^ byte]
    return crc


def write_feds(folder: Path, feds: int, runs: bytes) -> Path:
    """One event in which every channel of `feds` FEDs holds `runs`, and conditions that cable them all."""
    unit = 12 * (struct.pack("<H", len(runs) + 2) + runs)
    body = b"\0\0\0\xff\xff\0\x1c\xed" + 8 * (9 * b"\xff" + bytes(5) + struct.pack("<H", len(unit)))
    body += swap_words(8 * (unit + bytes(-len(unit) % 8)))
    trailer = 0xA0 << 56 | (len(body) // 8 + 2) << 32 | 0x80

    def buffer(fed: int, crc: int = 0) -> bytes:
        return struct.pack("<Q", 0x51 << 56 | fed << 8) + body + struct.pack("<Q", trailer | crc << 16)

    # A CRC is linear in its message, so those of a few ids give all the others.
    crcs = {FIRST_FED: fed_crc(buffer(FIRST_FED))}
    for bit in (1 << place for place in range(9)):
        change = crcs[FIRST_FED] ^ fed_crc(buffer(FIRST_FED ^ bit))
        crcs |= {fed ^ bit: crc ^ change for fed, crc in crcs.items()}
    ids = range(FIRST_FED, FIRST_FED + feds)
    records = (struct.pack("<Qi", len(body) + 16, fed) + buffer(fed, crcs[fed]) for fed in ids)
    (folder / "event.fed").write_bytes(8 * b"\xff" + b"".join(records))
    rows = (f"{n // 3 + 1},{n % 3},{FIRST_FED + n // 96},{n % 96},40,40,768" for n in range(96 * feds))
    write_table(folder / "conditions.csv", "det_id,pair,fed,channel,noise0,noise1,strips", rows)
    return folder / "event.fed"


def strips_alternating(_driver: Path, folder: Path) -> Path:
    """The most clusters that the tracker can hold: 5.4 million."""
    return write_feds(folder, 440, b"".join(bytes((strip, 1, 100)) for strip in range(0, 256, 2)))


def strips_empty_runs(_driver: Path, folder: Path) -> Path:
    """Nearly the 64 MiB that an event may have. Channels are as long as they may be, and each run is a step."""
    return write_feds(folder, 170, bytes(4092))


# ALICE, in cm, with the rows of Run 1.

ROW_X = [85.225 + 0.75 * r if r < 63 else 72.1 + r if r < 127 else 8.85 + 1.5 * r for r in range(159)]


def write_sector(folder: Path, place: Callable[[float], tuple[float, float]]) -> Path:
    """100,000 clusters in one sector. `place` gives y and z for a row's x."""
    rows = ("3,{},{:.3f},{:.4f},{:.4f}".format(i % 159, ROW_X[i % 159], *place(ROW_X[i % 159])) for i in range(100_000))
    return write_table(folder / "event.csv", "sector,row,x,y,z", rows)


def tpc_burst(depth: float, _driver: Path, folder: Path) -> Path:
    """Noise so dense that the windows for neighbours are nearly full, or so thin in z that chance chains are long."""
    return write_sector(folder, lambda x: (random.uniform(-0.16, 0.16) * x, 100 + random.uniform(0, depth)))


def tpc_bundle(_driver: Path, folder: Path) -> Path:
    """One fat track, so that every search finds many clusters that fit."""
    return write_sector(folder, lambda x: (0.02 * x + random.uniform(-9, 9), 0.5 * x + random.uniform(-9, 9)))


def its_copies(driver: Path, folder: Path) -> Path:
    """Every hypothesis of a track finds hits that fit, in every layer."""
    simulate(driver, folder, "csv")
    (folder / "clusters.truth").unlink()
    with (folder / "clusters.its.csv").open() as table:
        hits = list(csv.DictReader(table))
    rows = (
        ",".join([hit["event"], hit["layer"], *(f"{float(hit[a]) + random.uniform(-0.005, 0.005):.5f}" for a in "xyz")])
        for hit in hits
        for _ in range(1000)
    )
    write_table(folder / "clusters.its.csv", "event,layer,x,y,z", rows)
    return folder / "clusters.csv"


# Mu3e, in mm.


def mu3e_full_frame(_driver: Path, folder: Path) -> Path:
    """A few particles in noise: just under the limits on pairs times third hits, on triplets and on tracks."""
    radii = (23.8, 30.2, 72.3, 85.2)
    hits = []  # layer, azimuth, z
    for particle in range(35):
        bend = random.uniform(60, 170) * (-1 if particle % 3 == 0 else 1)  # the radius of its circle
        phi, origin, cot_theta = random.uniform(0, math.tau), random.uniform(-40, 40), random.uniform(-0.5, 0.5)
        for layer, radius in enumerate(radii):
            half_turn = math.asin(radius / (2 * bend))
            hits.append((layer, phi + half_turn, origin + 2 * bend * half_turn * cot_theta))
    for layer, count in enumerate((280, 280, 950)):
        hits += [(layer, random.uniform(0, math.tau), random.uniform(-2, 2) * radii[layer]) for _ in range(count)]
    rows = (f"0,{n},{radii[n] * math.cos(phi):.3f},{radii[n] * math.sin(phi):.3f},{z:.3f}" for n, phi, z in hits)
    return write_table(folder / "frame.csv", "frame,layer,x,y,z", rows)


@dataclass(frozen=True)
class Case:
    driver: str
    name: str
    description: str
    write: Callable[[Path, Path], Path]  # from the driver and an empty folder to the input


CASES = [
    Case("lhcb", "pixels", "Five sensors full of random pixels, with their words shuffled", velo_random_pixels),
    Case("lhcb", "wedges", "65,520 hits, in wedges of azimuth that change from layer to layer", velo_wedges),
    Case("lhcb", "pile-up", "13,000 tracks from 240 collisions", velo_pile_up),
    Case("cms", "alternating", "440 FEDs, with a cluster on every second strip", strips_alternating),
    Case("cms", "empty-runs", "67 MB of runs that have no samples", strips_empty_runs),
    Case("alice", "burst", "100,000 clusters in one sector, within 16 cm of z", partial(tpc_burst, 16)),
    Case("alice", "thin-burst", "The same within 0.3 cm", partial(tpc_burst, 0.3)),
    Case("alice", "bundle", "The same within 9 cm of one track", tpc_bundle),
    Case("alice", "its", "A pp event with each ITS hit 1000 times, within 0.1 mm", its_copies),
    Case("mu3e", "full", "A frame just inside all the limits on combinations", mu3e_full_frame),
]


def measure(case: Case, programs: Path, folder: Path) -> tuple[str, float]:
    """The event's status, and the seconds that its reconstruction takes."""
    driver, results = programs / f"reko-{case.driver}", folder / "results"
    folder.mkdir(parents=True, exist_ok=True)
    random.seed(1)
    event = case.write(driver, folder)
    (results / "report.json").unlink(missing_ok=True)
    command = [str(driver), "run", str(event), "--streams", "1", "--repeat", "2", "--output", str(results)]
    if case.driver == "mu3e":
        command += ["--set", "tracks=false"]  # listing them is a second pass, which a trigger does not make
    run = subprocess.run(command, check=False, capture_output=True, text=True)
    if not (results / "report.json").exists():
        sys.exit(f"{' '.join(command)} ended with {run.returncode}:\n{run.stderr}")
    with (results / ("frames.csv" if case.driver == "mu3e" else "events.csv")).open() as table:
        row = next(csv.DictReader(table))
    status = row.get("status") or {"none": "ok", "vertex": "ok"}.get(row["reason"], row["reason"])
    return status, 1 / json.loads((results / "report.json").read_text())["events_per_second"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bin", type=Path, help="the folder that holds the drivers")
    parser.add_argument("folder", type=Path, help="where the events and their results are written")
    parser.add_argument("--only", default="", metavar="WORD", help="run the cases whose names have this word")
    options = parser.parse_args()
    print("| Case | Event | Status | ms |\n|---|---|---|---|")
    for case in CASES:
        name = f"{case.driver}-{case.name}"
        if options.only in name:
            status, seconds = measure(case, options.bin.resolve(), options.folder / name)
            print(f"| {name} | {case.description} | {status} | {1000 * seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
