# SPDX-License-Identifier: Apache-2.0
"""results.h5 in scripts/plot and in the manual's snippets. REKO_AWKWARD_PYTHON names a Python with Awkward and h5py."""

import contextlib
import io
import json
import os
import runpy
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

import h5py
import pandas as pd
from plotting.folder import Folder
from runs import ROOT, SAMPLES, copy_of, new_folder, output, table
from test_pictures import ALL_PICTURES, plot

SNIPPETS = ROOT / "examples/snippets"


def as_hdf5(sample: str) -> Path:
    return output(sample, "--details --output-format hdf5")


def beside_results(sample: str) -> Path:
    folder = new_folder()
    (folder / "results").symlink_to(as_hdf5(sample))
    return folder


def run_snippet(name: str, sample: str) -> tuple[dict[str, Any], str]:
    """Its variables, and what it printed."""
    printed, start = io.StringIO(), Path.cwd()
    os.chdir(beside_results(sample))
    try:
        with contextlib.redirect_stdout(printed):
            return runpy.run_path(str(SNIPPETS / name)), printed.getvalue()
    finally:
        os.chdir(start)


class Snippets(unittest.TestCase):
    def test_h5py_reads_numbers_text_and_units(self) -> None:
        fitted = table("lhcb", "tracks").query("fit_status == 'ok'")
        _, printed = run_snippet("read_with_h5py.py", "lhcb")
        self.assertEqual(printed, f"{len(fitted)} tracks, with a mean z of {fitted.z.mean():.1f} mm\n")

    def test_pandas_reads_every_table_as_its_csv(self) -> None:
        read_table = run_snippet("read_with_pandas.py", "lhcb")[0]["read_table"]
        for sample in SAMPLES:
            with h5py.File(as_hdf5(sample) / "results.h5") as file:
                self.assertEqual(file.attrs["format_version"], 1)
                self.assertEqual(set(file), {path.stem for path in output(sample).glob("*.csv")})
                for name, group in file.items():
                    with self.subTest(sample=sample, table=name):
                        found = read_table(group)
                        expected = pd.read_csv(output(sample) / f"{name}.csv", float_precision="round_trip")
                        texts = {column: "" for column in found if group[column].dtype.kind == "S"}
                        expected = expected.drop(columns="amplitudes", errors="ignore").fillna(texts)
                        expected = expected.astype(found.dtypes).reset_index(drop=True)
                        pd.testing.assert_frame_equal(found, expected, check_exact=True)

    def test_awkward_gives_each_event_its_clusters_and_their_amplitudes(self) -> None:
        code = (SNIPPETS / "read_with_awkward.py").read_text() + "print(ak.to_json(clusters.amplitudes))"
        python = os.environ.get("REKO_AWKWARD_PYTHON", sys.executable)
        printed = subprocess.check_output([python, "-c", code], cwd=beside_results("cms"), text=True)
        by_event = table("cms", "clusters").groupby("event").amplitudes
        expected = [[list(map(int, cell.split())) for cell in cells] for _, cells in by_event]
        self.assertTrue(json.loads(printed.splitlines()[-1]) == expected)


class Pictures(unittest.TestCase):
    def test_hdf5_gives_every_picture(self) -> None:
        for sample, expected in ALL_PICTURES.items():
            code, printed, pictures = plot(as_hdf5(sample), "--event", "0")
            self.assertEqual((code, pictures), (0, expected), printed)

    def test_both_forms_give_the_same_rows_of_an_event(self) -> None:
        columns = ["track", "found", "q_over_pt_residual", "species"]
        csv, hdf5 = (Folder(f).event_rows("true_particles", columns, 1) for f in (output("alice"), as_hdf5("alice")))
        self.assertTrue(csv.track.isna().any() and csv.track.notna().any())
        pd.testing.assert_frame_equal(hdf5, csv[hdf5.columns], rtol=1e-6)

    def test_a_damaged_file_is_named(self) -> None:
        folder = copy_of(as_hdf5("mu3e"))
        os.truncate(folder / "results.h5", 1000)
        code, printed, _ = plot(folder)
        self.assertEqual(code, 1)
        self.assertIn("results.h5", printed)
