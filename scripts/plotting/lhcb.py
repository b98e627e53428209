# SPDX-License-Identifier: Apache-2.0
"""Pictures of reko-lhcb. Units are mm and MeV."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from plotting import charts, style
from plotting.errors import Unavailable
from plotting.folder import Folder

Z_RANGE, SENSOR_RADIUS = (-310, 780), 45
GRID_BINS, BIN_LENGTH = 4000, 0.1
FINDERS = {"pvfinder": "PVFinder", "beamline": "beam-line finder"}


def usual_event(folder: Folder) -> int:
    return folder.first_event_with("tracks")


def best_finder(folder: Folder) -> str:
    """Empty if none ran."""
    return next((finder for finder in FINDERS if finder in folder.report.get("vertices", {})), "")


def track_paths(folder: Folder, event: int, tracks: pd.DataFrame, hits: pd.DataFrame | None) -> list[np.ndarray]:
    """Rows of z and x for each track: through its hits, or without them a line from the beam to the sensors' edge."""
    if hits is not None:
        own = folder.event_rows("track_hits", ["track", "hit"], event).merge(hits.drop_duplicates("hit"), on="hit")
        paths = {track: rows.sort_values("z")[["z", "x"]].to_numpy() for track, rows in own.groupby("track")}
        return [paths.get(track, np.empty((0, 2))) for track in tracks.track]
    reach = np.where(tracks.backward == 1, -1, 1) * SENSOR_RADIUS / np.hypot(tracks.tx, tracks.ty)
    step = (tracks.z + reach).clip(*Z_RANGE) - tracks.z
    return list(np.array([[tracks.z, tracks.x], [tracks.z + step, tracks.x + tracks.tx * step]]).transpose(2, 0, 1))


def nearest_vertices(tracks: pd.DataFrame, vertices: pd.DataFrame) -> np.ndarray:
    """For each track the position of the vertex that it misses by the fewest errors, or -1 if that is over 5."""
    chi2 = [np.full(len(tracks), 25.0)]
    for v in vertices.itertuples():
        dx, dy = tracks.x + tracks.tx * (v.z - tracks.z) - v.x, tracks.y + tracks.ty * (v.z - tracks.z) - v.y
        chi2.append(((dx**2 + dy**2) / tracks.var_position).fillna(np.inf))
    return np.argmin(chi2, axis=0) - 1


def event_display(folder: Folder, event: int) -> Figure:
    tracks = folder.event_rows("tracks", ["track", "x", "y", "z", "tx", "ty", "var_position", "backward"], event)
    vertices = folder.event_rows("vertices", ["finder", "x", "y", "z"], event)
    vertices = vertices[vertices.finder == best_finder(folder)].sort_values("z")
    hits = folder.event_rows("hit_positions", ["hit", "x", "z"], event) if folder.has_details else None
    paths, owners = track_paths(folder, event, tracks, hits), nearest_vertices(tracks, vertices)

    figure = style.folder_figure(folder, f"event {event}: {len(tracks):,} tracks, {len(vertices)} vertices")
    axes = figure.subplots()
    for owner in range(-1, len(vertices)):
        own = np.flatnonzero(owners == owner)
        lines = [paths[i] for i in own]
        if owner >= 0 and hits is not None:
            lines = [np.vstack([paths[i], tracks[["z", "x"]].iloc[i]]) for i in own]
            lines = [line[np.argsort(line[:, 0])] for line in lines]
        colour = style.COLOURS[owner % len(style.COLOURS)] if owner >= 0 else style.PALE
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.6, zorder=1))
        if owner >= 0:
            axes.plot(*vertices[["z", "x"]].iloc[owner], "*", color=colour, markersize=15, markeredgecolor=style.INK)
    entries = [
        style.dot("primary vertices", style.BLUE, "*", 11),
        style.stroke("tracks of a vertex", style.BLUE),
        style.stroke("other tracks", style.PALE),
    ]
    if hits is not None:
        style.scatter(axes, hits.z, hits.x, style.INK, 1.6, zorder=1.5)
        entries.append(style.dot("hits", style.INK, size=3))
    axes.set(xlabel="z [mm]", ylabel="x [mm]", xlim=Z_RANGE, ylim=(-50, 50))
    style.add_legend(figure, entries)
    return figure


def histogram(folder: Folder, event: int) -> tuple[np.ndarray, np.ndarray]:
    """The edges and heights of PVFinder's bins: those of its grid, and beyond it as far as any has a row."""
    bins = folder.event_rows("pvfinder_bins", ["bin", "z", "height"], event)
    if bins.empty:
        raise Unavailable("the network's output is empty for this event")
    first, end = min(int(bins.bin.min()), 0), max(int(bins.bin.max()) + 1, GRID_BINS)
    heights = np.zeros(end - first)
    heights[bins.bin.astype(int) - first] = bins.height
    places = np.arange(first, end + 1) - 0.5
    offsets = np.interp(places, bins.bin, bins.z - bins.bin * BIN_LENGTH)  # bins in the gas target are wider
    return offsets + places * BIN_LENGTH, heights


def pvfinder(folder: Folder, event: int) -> Figure:
    if best_finder(folder) != "pvfinder":
        raise Unavailable("PVFinder did not run")
    edges, heights = histogram(folder, event)
    fitted = folder.event_rows("vertices", ["finder", "z", "sigma_z", "tracks"], event)
    true_z = np.empty(0)
    if folder.has_truth:
        true = folder.event_rows("true_vertices", ["finder", "z", "reconstructible"], event)
        true_z = true.z[(true.finder == "pvfinder") & (true.reconstructible == 1)].to_numpy()
    found = fitted[fitted.finder == "pvfinder"]

    def draw(axes: Axes, low: float, high: float) -> None:
        top = max(heights[(edges[1:] > low) & (edges[:-1] < high)].max(initial=0), 0.2)
        axes.stairs(heights, edges, fill=True, facecolor=style.SKY, edgecolor=style.BLUE, linewidth=1)
        axes.vlines(true_z, 0, 1.5 * top, color=style.INK, linestyle=":", linewidth=1, zorder=0.9)
        for finder, level, colour, marker in (("pvfinder", 1.15, style.RED, "v"), ("beamline", 1.35, style.GREEN, "s")):
            own = fitted[fitted.finder == finder]
            axes.errorbar(own.z, np.full(len(own), level * top), xerr=own.sigma_z, fmt=marker, color=colour, ms=5)
        axes.set(xlim=(low, high), ylim=(0, 1.5 * top), xlabel="z [mm]")

    figure = style.folder_figure(folder, f"PVFinder, event {event}")
    close_ups = found.nlargest(3, "tracks").z.sort_values()
    grid = figure.add_gridspec(2 if len(close_ups) else 1, max(len(close_ups), 1))
    shown = np.concatenate([edges[:-1][heights > 0], fitted.z, true_z])
    draw(figure.add_subplot(grid[0, :]), shown.min() - 10, shown.max() + 10)
    for column, z in enumerate(close_ups):
        draw(figure.add_subplot(grid[1, column]), z - 1.2, z + 1.2)
    figure.supylabel("Network output per 0.1 mm", size=13)
    entries = [style.stroke("histogram", style.BLUE), style.dot("its fitted vertices", style.RED, "v")]
    if "beamline" in folder.report["vertices"]:
        entries.append(style.dot(FINDERS["beamline"], style.GREEN, "s"))
    if len(true_z):
        entries.append(style.stroke("true", style.INK, 1.2))
        entries[-1].set_linestyle(":")
    style.add_legend(figure, entries)
    return figure


def efficiency(folder: Folder) -> Figure:
    categories = {"in_velo": "VELO", "in_long": "long", "in_long_electrons": "long electrons"}
    rows = folder.all_rows("true_particles", ["pt", "eta", "found", *categories])
    rows["pt"] /= 1000
    return charts.efficiency_figure(
        folder,
        "reconstructible particles, $2 < \\eta < 5$",
        {name: rows[rows[column] == 1] for column, name in categories.items()},
        charts.Binning("pt", "True $p_\\mathrm{T}$ [GeV]", np.geomspace(0.05, 5, 11), is_log=True),
        charts.Binning("eta", "True $\\eta$", np.linspace(2, 5, 11)),
    )


def pulls(folder: Folder) -> Figure:
    rows = folder.all_rows("true_particles", ["in_long", "tx_residual", "ty_residual", "slope_error"])
    rows = rows[rows.in_long == 1]
    quantities = {f"the slope $t_{axis}$": rows[f"t{axis}_residual"] / rows.slope_error for axis in "xy"}
    return charts.pull_figure(folder, "long tracks, at the beam", "Tracks", quantities)


def vertex_pulls(folder: Folder) -> Figure:
    rows = folder.all_rows(
        "true_vertices", ["finder", *(f"{a}_{kind}" for a in "xyz" for kind in ("residual", "error"))]
    )
    finder = best_finder(folder)
    rows = rows[rows.finder == finder]
    quantities = {axis: rows[f"{axis}_residual"] / rows[f"{axis}_error"] for axis in "xyz"}
    return charts.pull_figure(folder, f"primary vertices, {FINDERS.get(finder)}", "Vertices", quantities)


EVENT_PICTURES = {"event": event_display, "pvfinder": pvfinder}
RUN_PICTURES = {"efficiency": efficiency, "pulls": pulls, "vertex_pulls": vertex_pulls}
