# SPDX-License-Identifier: Apache-2.0
"""The tables of `run --details`, against report.json and the other tables."""

import shutil
import unittest
from pathlib import Path

import numpy as np
import pandas as pd
from runs import SAMPLES, new_folder, output, report, simulation, start, table, written_by


def tables_in(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("*.csv")}


def with_tracks(sample: str, particles: pd.DataFrame) -> pd.DataFrame:
    return particles.merge(table(sample, "tracks"), on=["event", "track"], suffixes=("", "_fitted"))


def hits_on_tracks(sample: str, hits: pd.DataFrame) -> pd.DataFrame:
    """The hits' columns get the suffix _hit where the tracks have the same."""
    links = table(sample, "track_hits").merge(hits, on=["event", "hit"], validate="many_to_one")
    assert len(links) == len(table(sample, "track_hits")) > 0
    return links.merge(table(sample, "tracks"), on=["event", "track"], suffixes=("_hit", ""))


class EveryDriver(unittest.TestCase):
    def test_details_only_add_tables(self) -> None:
        for sample, (driver, _, _) in SAMPLES.items():
            with self.subTest(sample):
                plain, detailed = output(sample, ""), output(sample)
                self.assertTrue(tables_in(plain).items() < tables_in(detailed).items())
                self.assertEqual([report(plain)["details"], report(detailed)["details"]], [False, True])
                self.assertEqual(report(plain)["driver"], driver)
                for name in tables_in(detailed):
                    self.assertTrue(pd.read_csv(detailed / name).iloc[:, 0].is_monotonic_increasing, name)

    def test_details_are_the_same_for_any_batch(self) -> None:
        for sample in ("lhcb", "mu3e", "silicon"):
            with self.subTest(sample):
                self.assertTrue(
                    tables_in(output(sample)) == tables_in(output(sample, "--details --batch 5 --streams 2"))
                )

    def test_details_need_an_output(self) -> None:
        for sample in SAMPLES:
            outcome = start(sample, "run", simulation(sample), "--details")
            self.assertEqual(outcome.returncode, 2)
            self.assertIn("--details needs --output", outcome.stderr)

    def test_details_among_the_inputs_are_not_taken_for_events(self) -> None:
        for sample in ("alice", "cms", "mu3e", "silicon"):
            with self.subTest(sample):
                both = new_folder()
                shutil.copytree(output(sample), both / "results", ignore=shutil.ignore_patterns("kept.chunks"))
                shutil.copytree(simulation(sample), both / "events")
                self.assertEqual(report(written_by(sample, "run", both))["events"], report(output(sample))["events"])


class Alice(unittest.TestCase):
    def test_particles_add_up_to_the_report(self) -> None:
        for sample in ("alice", "frames"):
            physics, rows = report(output(sample))["physics"], table(sample, "true_particles")
            own = rows[rows.on_ramp == 0]
            primary = own.origin == "primary"
            tallies = [(physics, own[own.headline == 1])]
            for name, part in (("primaries", own[primary]), ("secondaries", own[~primary])):
                categories = physics["categories"]
                tallies += [(categories[name], part), (categories[f"findable_{name}"], part[part.findable == 1])]
            if sample == "frames":
                tallies.append((physics["ramps"], rows[rows.on_ramp == 1]))
            for tally, part in tallies:
                self.assertGreater(len(part), 0)
                sums = [len(part), part.found.sum(), part.clones.sum(), part.fakes.sum()]
                self.assertEqual(sums, [tally[key] for key in ("particles", "found", "clones", "fakes")])

    def test_residuals_give_the_reports_resolutions(self) -> None:
        rows = with_tracks("frames", table("frames", "true_particles").query("headline == 1 and on_ramp == 0"))
        physics = report(output("frames"))["physics"]
        relative = rows.q_over_pt_residual / (rows.q_over_pt - rows.q_over_pt_residual)
        for errors, expected in (
            (relative, physics["q_over_pt_resolution"]),
            (rows.t0_residual, physics["t0"]["error_68"]),
        ):
            np.testing.assert_allclose(np.quantile(errors.abs(), 0.683, method="inverted_cdf"), expected, rtol=1e-3)
        np.testing.assert_allclose(rows.q_over_pt_error**2, rows.var_q_over_pt, rtol=1e-5)
        np.testing.assert_array_equal(rows.t0_error, rows.t0_error_fitted)

    def test_each_cluster_is_listed_once_and_lies_where_its_track_starts(self) -> None:
        self.assertGreater(len(table("frames", "slices")), 1)
        for sample in ("alice", "frames"):
            clusters = table(sample, "hit_positions").query("detector == 'tpc'")
            self.assertEqual(len(clusters), report(output(sample))["clusters"])
            first = hits_on_tracks(sample, clusters).drop_duplicates(["event", "track"])
            offsets = first.x_hit + 1j * first.y_hit - (first.x + 1j * first.y) * np.exp(1j * first.alpha)
            self.assertLess(np.quantile(np.abs(offsets), 0.9), 0.3)


class Cms(unittest.TestCase):
    def test_true_hits_add_up_to_the_report(self) -> None:
        whole, rows = report(output("cms")), table("cms", "true_hits")
        physics, clusters = whole["physics"], rows[rows.found == 1].drop_duplicates(["event", "cluster"])
        self.assertEqual(len(rows), physics["true_hits"])
        self.assertAlmostEqual(rows.found.mean(), physics["efficiency"], 12)
        self.assertAlmostEqual(1 - len(clusters) / whole["clusters"], physics["fake_rate"], 12)
        self.assertAlmostEqual((clusters.cluster_hits > 1).sum() / whole["clusters"], physics["merged_rate"], 12)
        alone = rows.residual[rows.cluster_hits == 1]
        self.assertAlmostEqual(np.sqrt((alone**2).mean()), physics["resolution_strips"], 6)

    def test_a_hit_names_its_cluster(self) -> None:
        clusters = table("cms", "clusters")
        clusters["cluster"] = clusters.groupby("event").cumcount()
        rows = table("cms", "true_hits").merge(clusters, on=["event", "cluster", "module"])
        self.assertEqual(len(rows), table("cms", "true_hits").found.sum())
        np.testing.assert_allclose(rows.barycentre - rows.strip, rows.residual, atol=1e-4)
        np.testing.assert_allclose(np.arcsinh(rows.z / np.hypot(rows.x, rows.y)), rows.eta, atol=0.05)


class Lhcb(unittest.TestCase):
    def test_particles_add_up_to_the_report(self) -> None:
        rows = table("lhcb", "true_particles")
        self.assertGreater(rows.clones.sum(), 0)
        for name, score in report(output("lhcb"))["physics"]["categories"].items():
            own = rows[rows[f"in_{name}"] == 1]
            sums = [len(own), own.found.sum(), own.clones.sum()]
            self.assertEqual(sums, [score["particles"], score["found"], score["clones"]], name)

    def test_residuals_are_of_the_particles_own_track(self) -> None:
        rows = with_tracks("lhcb", table("lhcb", "true_particles").query("in_long_above_5_gev == 1"))
        true_slopes = np.exp(1j * rows.phi) / np.sinh(rows.eta)
        np.testing.assert_allclose(
            rows.tx + 1j * rows.ty - true_slopes, rows.tx_residual + 1j * rows.ty_residual, atol=1e-6
        )
        self.assertTrue(0.3 < (rows.tx_residual / rows.slope_error).abs().median() < 1)

    def test_vertices_add_up_to_the_report(self) -> None:
        for finder in ("beamline", "pvfinder"):
            score = report(output("lhcb"))["physics"]["vertices"][finder]["all_z"]
            rows = table("lhcb", "true_vertices").query(f"finder == '{finder}'")
            self.assertEqual(rows.clones.sum(), score["clones"])
            for tally, own in ((score, rows), (score["isolated"], rows[rows.isolated == 1])):
                self.assertEqual(
                    [own.reconstructible.sum(), own.found.sum()], [tally["reconstructible"], tally["found"]]
                )
            for axis in "xyz":
                rms = np.sqrt((rows[f"{axis}_residual"] ** 2).mean())
                self.assertAlmostEqual(rms, score["resolution"][axis]["rms"], 6)

    def test_hits_lie_on_their_tracks(self) -> None:
        hits = table("lhcb", "hit_positions")
        self.assertEqual(len(hits), report(output("lhcb"))["clusters"])
        rows = hits_on_tracks("lhcb", hits)
        self.assertLess((rows.x + rows.tx * (rows.z_hit - rows.z) - rows.x_hit).abs().median(), 0.1)

    def test_the_histogram_peaks_at_pvfinders_vertices(self) -> None:
        vertices = table("lhcb", "vertices").query("finder == 'pvfinder' and tracks > 20")
        pairs = vertices.reset_index().merge(table("lhcb", "pvfinder_bins"), on="event", suffixes=("", "_bin"))
        peaks = pairs[(pairs.z - pairs.z_bin).abs() < 0.15].groupby("index").height.max()
        self.assertEqual(len(peaks), len(vertices))
        self.assertGreater(peaks.median(), 0.4)


class Mu3e(unittest.TestCase):
    def test_particles_add_up_to_the_report(self) -> None:
        truth, rows = report(output("mu3e"))["truth"], table("mu3e", "true_particles")
        for name, own in (("particles", rows), ("signal_particles", rows[rows.signal == 1])):
            self.assertEqual(len(own), truth[name]["reconstructible"])
            self.assertAlmostEqual(own.found.mean(), truth[name]["efficiency"], 12)
        errors = (1 / (rows.q_over_p_residual + rows.charge / rows.p).abs() / rows.p - 1).dropna()
        self.assertAlmostEqual(errors.mean(), truth["momentum_bias"], 5)
        self.assertAlmostEqual(errors.std(ddof=0), truth["momentum_resolution"], 5)

    def test_without_tracks_no_particle_counts(self) -> None:
        self.assertTrue(pd.read_csv(output("mu3e", "--details --set tracks=0") / "true_particles.csv").empty)

    def test_a_track_starts_at_its_hit_in_the_first_layer(self) -> None:
        hits = table("mu3e", "hit_positions")
        self.assertEqual(len(hits), report(output("mu3e"))["hits"])
        first = hits_on_tracks("mu3e", hits).query("pixel_layer == 0")
        np.testing.assert_array_equal(first[["hit_x", "hit_y", "hit_z"]], first[["x0", "y0", "z0"]])


class Silicon(unittest.TestCase):
    def test_particles_and_collisions_add_up_to_the_report(self) -> None:
        physics, rows = report(output("silicon"))["physics"], table("silicon", "true_particles")
        collisions = table("silicon", "true_vertices").query("particles >= 4")
        for name, own in (("secondaries", rows[rows.primary == 0]), ("vertices", collisions)):
            self.assertEqual(own.found.sum(), physics[name]["found"])
            self.assertAlmostEqual(own.found.mean(), physics[name]["efficiency"], 12)
        pulls = rows.query("primary == 1 and pt > 1 and abs(eta) < 1").theta_pull
        self.assertAlmostEqual(pulls.mean(), physics["pulls"]["barrel"]["theta"]["mean"], 5)

    def test_a_particles_track_has_its_momentum(self) -> None:
        rows = with_tracks("silicon", table("silicon", "true_particles").query("primary == 1"))
        self.assertLess((np.sin(rows.theta) / rows.q_over_p.abs() / rows.pt - 1).abs().median(), 0.03)
