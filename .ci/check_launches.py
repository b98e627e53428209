#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Fails unless Kokkos would launch every kernel of a CUDA build on each card that can run the build.

Usage: check_launches.py CARDS.csv LOG...

A LOG is what `nvcc --resource-usage` printed. A kernel may be compiled with several launch bounds, of which one must
suit the card. The rule is that of Kokkos' team_size_max, and uses nothing of Reko's.
"""

import csv
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

REGISTERS = 65536  # of a multiprocessor, on every card
BLOCK_SHARED_BYTES = 48 * 1024


@dataclass(frozen=True)
class Card:
    name: str
    sm: int
    threads: int
    blocks: int
    shared_bytes: int


@dataclass(frozen=True)
class Variant:
    """A kernel with one pair of launch bounds."""

    is_team: bool
    threads: int
    blocks: int
    registers: int
    static_bytes: int

    def launches_on(self, card: Card) -> bool:
        threads = self.threads if self.is_team else 32  # Kokkos picks the size of a range's blocks
        shared = self.static_bytes + (8 * threads + 16 if self.is_team else 0)
        warps = REGISTERS // (-(-self.registers // 8) * 8 * 32) // 4 * 4
        held = min(card.blocks, card.threads // threads, card.shared_bytes // max(shared, 1), warps * 32 // threads)
        return shared <= BLOCK_SHARED_BYTES and held >= max(self.blocks, 1)


def read_cards(path: Path) -> list[Card]:
    with path.open(newline="") as file:
        return [
            Card(row["card"], int(row["sm"]), int(row["threads"]), int(row["blocks"]), 1024 * int(row["shared_kib"]))
            for row in csv.DictReader(file)
        ]


def read_kernels(log: str) -> dict[tuple[int, str], list[Variant]]:
    """By architecture and name, from a log whose names are demangled."""
    kernels = defaultdict(list)
    for entry in log.split("Compiling entry function ")[1:]:
        if "cuda_parallel_launch" not in entry.partition("\n")[0]:
            continue
        head = re.match(r"'.*?Parallel\w+<(.*?), Kokkos::(Range|Team)Policy<(.*)' for 'sm_(\d+)", entry)
        used = re.search(r"Used (\d+) registers.*?(?:(\d+) bytes smem|$)", entry, re.MULTILINE)
        if head is None or used is None:
            raise ValueError(f"cannot read this entry:\n{entry}")
        bounds = re.search(r"LaunchBounds<(\d+)u, (\d+)u>", head[3])
        threads, blocks = (int(bounds[1]), int(bounds[2])) if bounds else (0, 0)
        variant = Variant(head[2] == "Team", threads or 32, blocks, int(used[1]), int(used[2] or 0))
        kernels[int(head[4]), re.sub(r"reko::(detail::)?", "", head[1])].append(variant)
    return kernels


def main(cards_file: str, *logs: str) -> int:
    cards = read_cards(Path(cards_file))
    failures = 0
    for log in logs:
        demangled = subprocess.run(
            ["c++filt", "--no-recurse-limit"], input=Path(log).read_text(), capture_output=True, text=True, check=True
        )
        kernels = read_kernels(demangled.stdout)
        if not kernels:
            raise ValueError(f"{log} has no kernel")
        for (sm, name), variants in kernels.items():
            refusing = [c.name for c in cards if c.sm >= sm and not any(v.launches_on(c) for v in variants)]
            if refusing:
                failures += 1
                print(f"sm_{sm}: {name} is refused by {', '.join(refusing)}", file=sys.stderr)
        lowest = min(sm for sm, _ in kernels)
        print(f"{log}: checked {len(kernels)} kernels for {', '.join(c.name for c in cards if c.sm >= lowest)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
