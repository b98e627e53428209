# SPDX-License-Identifier: Apache-2.0
"""scripts/plot on the drivers' output."""

import contextlib
import io
import json
import subprocess
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from plotting import alice, cms, lhcb, mu3e, silicon, speed
from plotting.__main__ import main
from plotting.folder import Folder
from runs import ROOT, SAMPLES, copy_of, new_folder, output, report, start, table

ALL_PICTURES = {
    "alice": {"event_0", "efficiency", "pulls", "dedx", "stages"},
    "frames": {"event_0", "efficiency", "pulls", "dedx", "stages"},
    "cms": {"event_0", "efficiency", "residuals", "stages"},
    "lhcb": {"event_0", "pvfinder_0", "efficiency", "pulls", "vertex_pulls", "stages"},
    "mu3e": {"event_0", "efficiency", "pulls", "stages"},
    "silicon": {"event_0", "efficiency", "barrel_pulls", "endcap_pulls", "stages"},
}


def plot(*arguments: str | Path) -> tuple[int, str, set[str]]:
    """The exit code, all that was printed, and the pictures' names."""
    into, printed = new_folder(), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        code = main([*map(str, arguments), "--into", str(into)])
    for file in into.iterdir():
        with Image.open(file) as picture:
            assert np.asarray(picture.convert("HSV"))[100:, :, 1].max() > 100, f"{file.name} has no colour"
    return code, printed.getvalue(), {file.stem for file in into.iterdir()}


class Command(unittest.TestCase):
    def test_details_give_every_picture(self) -> None:
        for sample, expected in ALL_PICTURES.items():
            code, printed, pictures = plot(output(sample), "--event", "0")
            self.assertEqual((code, pictures), (0, expected), printed)

    def test_a_report_with_no_driver_gives_what_needs_no_details(self) -> None:
        for sample, (driver, _, _) in SAMPLES.items():
            code, printed, pictures = plot(copy_of(output(sample, ""), "driver", "details"), "--event", "0")
            expected = {"event_0", "dedx", "stages"} & ALL_PICTURES[sample] - {"event_0" if sample == "frames" else ""}
            self.assertEqual((code, pictures), (0, expected), printed)
            self.assertIn(f"not drawn: efficiency: needs `{driver} run --details`", printed)

    def test_a_damaged_table_costs_only_its_pictures(self) -> None:
        folder = copy_of(output("mu3e"))
        (folder / "true_particles.csv").unlink()
        code, printed, pictures = plot(folder, "--event", "1")
        self.assertEqual((code, pictures), (1, {"event_1", "stages"}))
        self.assertIn("true_particles.csv: No such file", printed)

    def test_a_flagged_event_is_named(self) -> None:
        file = new_folder() / "clusters.csv"
        file.write_text("sector,row,x,y,z\n0,0,nan,0,0\n")
        folder = new_folder()
        start("alice", "run", file, "--details", "--output", folder)
        code, printed, pictures = plot(folder)
        self.assertEqual((code, pictures), (0, {"event_0"}))
        self.assertIn("event 0 is flagged: bad_input", printed)

    def test_wrong_input_is_named(self) -> None:
        cases: dict[str, list[str | Path]] = {
            "has no report.json": [new_folder()],
            "absent: No such file": [new_folder() / "absent"],
            "name its folder": [output("mu3e") / "report.json"],
            "format_version is 2": [copy_of(output("mu3e"), format_version=2)],
            "its events are 0 to 11": [output("lhcb"), "--event", "12"],
        }
        for cause, arguments in cases.items():
            code, printed, pictures = plot(*arguments)
            self.assertEqual((code, pictures), (1, set()))
            self.assertIn(cause, printed)

    def test_the_script_draws_benchmarks_beside_their_file(self) -> None:
        folder = new_folder()
        (folder / "bench.json").write_text(json.dumps({"benchmarks": [{"name": "a", "speedup": 2}]}))
        printed = subprocess.check_output([ROOT / "scripts/plot", "bench.json"], cwd=folder, text=True)
        self.assertEqual((printed, (folder / "bench.png").exists()), ("bench.png\n", True))


class Contents(unittest.TestCase):
    def test_only_the_toy_is_called_a_toy(self) -> None:
        self.assertEqual({Folder(output(sample)).label for sample in SAMPLES}, {"toy simulation"})
        for without, label in (((), "simulation"), (("physics",), "")):
            folder = copy_of(output("lhcb"), *without)
            (folder / "events.csv").write_text("event,source\n0,elsewhere.json\n")
            self.assertEqual(Folder(folder).label, label)

    def test_legends_give_the_reports_efficiencies(self) -> None:
        for sample, draw, name, keys in (
            ("alice", alice.efficiency, "primaries", ("physics", "categories", "findable_primaries")),
            ("cms", cms.efficiency, "true hits inside a cluster", ("physics",)),
            ("lhcb", lhcb.efficiency, "long", ("physics", "categories", "long")),
            ("mu3e", mu3e.efficiency, "signal decays", ("truth", "signal_particles")),
            ("silicon", silicon.efficiency, "primaries", ("physics", "primaries")),
        ):
            score = report(output(sample))
            for key in keys:
                score = score[key]
            texts = [text.get_text() for text in draw(Folder(output(sample))).legends[0].texts]
            self.assertIn(f"{name}: {100 * score['efficiency']:.1f} %", texts)

    def test_layers_and_rings_are_in_order(self) -> None:
        labels = [label.get_text() for label in cms.efficiency(Folder(output("cms"))).axes[0].get_xticklabels()]
        counts = {"TIB": 4, "TID": 3, "TOB": 6, "TEC": 7}
        self.assertEqual(labels, [f"{name} {i + 1}" for name, count in counts.items() for i in range(count)])

    def test_a_pull_shows_its_width_and_a_gaussian_of_its_area(self) -> None:
        rows = table("mu3e", "true_particles")
        pulls = (rows.q_over_p_residual / rows.q_over_p_error).loc[lambda pull: pull.abs() <= 5]
        axes = mu3e.pulls(Folder(output("mu3e"))).axes[0]
        self.assertIn(f"width {pulls.std():.2f}", axes.texts[0].get_text())
        counts, edges, _ = axes.patches[0].get_data()
        self.assertEqual(counts.sum(), len(pulls))
        self.assertAlmostEqual(axes.lines[0].get_ydata().max(), len(pulls) * np.diff(edges)[0] / np.sqrt(2 * np.pi))

    def test_stages_are_the_reports(self) -> None:
        stages = [{"name": "a", "seconds_per_event": 2e-3}, {"name": "b", "seconds_per_event": 5e-4}]
        axes = speed.stages(Folder(copy_of(output("mu3e"), stages=stages))).axes[0]
        self.assertEqual([bar.get_width() for bar in axes.patches], [2, 0.5])
        self.assertIn("[ms]; 2.5 in all", axes.get_xlabel())

    def test_the_histogram_has_each_bin_at_its_z(self) -> None:
        edges, heights = lhcb.histogram(Folder(output("lhcb")), 5)
        bins = table("lhcb", "pvfinder_bins").query("event == 5")
        np.testing.assert_allclose(np.histogram(bins.z, edges, weights=bins.height)[0], heights, atol=1e-9)
        np.testing.assert_allclose(edges[[0, -1]], [-200, 200], atol=1e-3)

    def test_slow_protons_lie_above_the_pions(self) -> None:
        tracks = alice.dedx_tracks(Folder(output("alice"))).query("0.3 < p < 0.7")
        medians = tracks.groupby("species").dedx.median()
        self.assertGreater(medians["proton"], 2 * medians["pion"])

    def test_helices_of_the_tpc_follow_the_hits(self) -> None:
        folder = Folder(output("alice"))
        tracks = folder.event_rows("tracks", alice.TRACK_COLUMNS, 1)
        points = alice.points_on_helices(tracks, folder.report["conditions"][0]["bz"]).groupby("track").last()
        hits = alice.hits_with_tracks(folder, 1).merge(points, on="track", suffixes=("", "_end"))
        misses = np.sqrt(sum((hits[axis] - hits[f"{axis}_end"]) ** 2 for axis in "xyz"))
        self.assertLess(misses.groupby(hits.track).min().median(), 5)

    def test_helices_of_silicon_follow_the_hits(self) -> None:
        folder = Folder(output("silicon"))
        tracks = folder.event_rows("tracks", silicon.TRACK_COLUMNS, 0).dropna()
        hits = table("silicon", "track_hits").merge(table("silicon", "hit_positions")).query("event == 0")
        misses = []
        for track, path in zip(tracks.track, silicon.helices(folder, tracks), strict=True):
            own = hits[hits.track == track][["x", "y", "z"]].to_numpy()
            misses.append(np.linalg.norm(path - own[:, None], axis=2).min(axis=1).max())
        self.assertLess(np.median(misses), 25)

    def test_helices_of_mu3e_follow_the_hits_and_three_meet_at_the_vertex(self) -> None:
        folder = Folder(output("mu3e"))
        event = mu3e.usual_event(folder)
        vertex = table("mu3e", "frames").loc[event, ["vertex_x", "vertex_y", "vertex_z"]].to_numpy(float)
        hits = table("mu3e", "track_hits").merge(table("mu3e", "hit_positions")).query(f"event == {event}")
        charges = []
        for track in folder.event_rows("tracks", mu3e.TRACK_COLUMNS, event).itertuples():
            path, meets_vertex = mu3e.track_path(track, vertex)
            if meets_vertex:
                charges.append(track.charge)
                own = hits[hits.track == track.track][["hit_x", "hit_y", "hit_z"]].to_numpy()
                self.assertLess(np.linalg.norm(path - own[:, None], axis=2).min(axis=1).max(), 5)
        self.assertEqual(sorted(charges), [-1, 1, 1])
