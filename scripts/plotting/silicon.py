# SPDX-License-Identifier: Apache-2.0
"""Pictures of reko-silicon. Units are mm and GeV."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from plotting import charts, measures, style
from plotting.folder import Folder

TRACK_COLUMNS = ["track", "d0", "z0", "phi", "theta", "q_over_p"]
STIFF_PT = 1
RADIUS, HALF_LENGTH = 1100, 3000  # of the helices that are drawn where there are no hits
BARREL_ETA, LAST_ETA = 1, 3


def usual_event(folder: Folder) -> int:
    return folder.first_event_with("tracks")


def helices(folder: Folder, tracks: pd.DataFrame) -> list[np.ndarray]:
    """Rows of x, y and z for each track, for at most half a turn in the field at the beam."""
    settings, bz = folder.report["settings"], folder.report["detectors"][0]["bz"]
    paths = []
    for t in tracks.itertuples():
        curvature = -0.299792458e-3 * bz * t.q_over_p / np.sin(t.theta)
        start = (settings["beam_x"] - t.d0 * np.sin(t.phi), settings["beam_y"] + t.d0 * np.cos(t.phi), t.z0)
        length = min(np.pi / max(abs(curvature), 2 / RADIUS), HALF_LENGTH * abs(np.tan(t.theta)))
        points = measures.helix(start, t.phi, 1 / np.tan(t.theta), curvature, np.linspace(0, length, 100))
        paths.append(measures.while_inside(points, RADIUS, HALF_LENGTH))
    return paths


def event_display(folder: Folder, event: int) -> Figure:
    tracks = folder.event_rows("tracks", TRACK_COLUMNS, event)
    vertices = folder.event_rows("vertices", ["z"], event)
    figure = style.folder_figure(folder, f"event {event}: {len(tracks):,} tracks, {len(vertices)} vertices", width=10)
    across, along = figure.subplots(1, 2, width_ratios=[1, 1.6])
    entries = [style.stroke(f"tracks above {STIFF_PT} GeV", style.RED), style.stroke("softer tracks", style.SKY)]

    tracks = tracks.dropna()
    if folder.has_details:
        hits = folder.event_rows("hit_positions", ["hit", "x", "y", "z"], event)
        own = folder.event_rows("track_hits", ["track", "hit"], event).merge(hits, on="hit")
        points = own[["x", "y", "z"]].to_numpy()
        rows = own.groupby("track").indices
        paths = [points[rows.get(track, [])] for track in tracks.track]
        central = hits[hits.z.abs() < np.sinh(BARREL_ETA) * np.hypot(hits.x, hits.y)]
        style.scatter(across, central.x, central.y, style.INK, 1, zorder=3)
        style.scatter(along, hits.z, np.hypot(hits.x, hits.y), style.INK, 1, zorder=3)
        entries.append(style.dot("hits", style.INK, size=3))
    else:
        paths = helices(folder, tracks)

    is_stiff = (np.sin(tracks.theta) > STIFF_PT * tracks.q_over_p.abs()).to_numpy()
    is_central = (np.abs(np.cos(tracks.theta)) < np.tanh(BARREL_ETA)).to_numpy()
    for chosen, colour, width in ((~is_stiff, style.SKY, 0.3), (is_stiff, style.RED, 0.6)):
        seen_across = [paths[i][:, :2] for i in np.flatnonzero(chosen & is_central)]
        seen_along = [
            np.column_stack([p[:, 2], np.hypot(p[:, 0], p[:, 1])])
            for p in map(paths.__getitem__, np.flatnonzero(chosen))
        ]
        for axes, lines in ((across, seen_across), (along, seen_along)):
            axes.add_collection(LineCollection(lines, colors=colour, linewidths=width))
            axes.autoscale_view()
    across.set(xlabel="x [mm]", ylabel="y [mm]", title=f"$|\\eta| < {BARREL_ETA}$")
    across.set_aspect("equal")
    along.set(xlabel="z [mm]", ylabel="r [mm]", ylim=(0, None))
    style.add_legend(figure, entries)
    return figure


def efficiency(folder: Folder) -> Figure:
    rows = folder.all_rows("true_particles", ["primary", "pt", "eta", "found"])
    primaries = rows[rows.primary == 1]
    return charts.efficiency_figure(
        folder,
        "particles with 4 hits",
        {"primaries": primaries, f"those above {STIFF_PT} GeV": primaries[primaries.pt > STIFF_PT]},
        charts.Binning("pt", "True $p_\\mathrm{T}$ [GeV]", np.geomspace(0.1, 10, 11), is_log=True),
        charts.Binning("eta", "True $\\eta$", np.linspace(-4, 4, 17)),
    )


def pulls(least_eta: int, most_eta: int, folder: Folder) -> Figure:
    names = {"phi_pull": "$\\phi$", "theta_pull": "$\\theta$", "q_over_p_pull": "$q/p$"}
    rows = folder.all_rows("true_particles", ["pt", "eta", *names])
    rows = rows[(rows.pt > STIFF_PT) & rows.eta.abs().between(least_eta, most_eta, inclusive="left")]
    subject = f"primaries above {STIFF_PT} GeV, ${least_eta} \\leq |\\eta| < {most_eta}$"
    return charts.pull_figure(folder, subject, "Tracks", {name: rows[column] for column, name in names.items()})


EVENT_PICTURES = {"event": event_display}
RUN_PICTURES = {
    "efficiency": efficiency,
    "barrel_pulls": partial(pulls, 0, BARREL_ETA),
    "endcap_pulls": partial(pulls, BARREL_ETA, LAST_ETA),
}
