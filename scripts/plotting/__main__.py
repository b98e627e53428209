# SPDX-License-Identifier: Apache-2.0
"""The command line of scripts/plot."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from plotting import alice, cms, lhcb, mu3e, silicon, speed, style
from plotting.errors import BadInput, Unavailable
from plotting.folder import Folder

EXPERIMENTS = {"reko-alice": alice, "reko-cms": cms, "reko-lhcb": lhcb, "reko-mu3e": mu3e, "reko-silicon": silicon}

Pictures = dict[str, Callable[[], Figure]]


def pictures_of(folder: Folder, event: int | None) -> Pictures:
    experiment = EXPERIMENTS[folder.driver]
    if folder.events == 0:
        raise BadInput(f"{folder.path} has no events")
    if event is None:
        event = experiment.usual_event(folder)
    elif not 0 <= event < folder.events:
        raise BadInput(f"{folder.path} has no event {event}; its events are 0 to {folder.events - 1}")
    if (status := folder.status_of(event)) != "ok":
        folder.notes.add(f"event {event} is flagged: {status}")
    of_event = {f"{name}_{event}": partial(draw, folder, event) for name, draw in experiment.EVENT_PICTURES.items()}
    of_run = {name: partial(draw, folder) for name, draw in experiment.RUN_PICTURES.items()}
    return {**of_event, **of_run, "stages": partial(speed.stages, folder)}


def draw_all(pictures: Pictures, into: Path) -> int:
    """A damaged table costs only its own pictures. Returns the exit code."""
    code = 0
    for name, draw in pictures.items():
        try:
            figure = draw()
        except Unavailable as reason:
            print(f"not drawn: {name}: {reason}")
        except BadInput as error:
            print(f"error: {error}", file=sys.stderr)
            code = 1
        else:
            into.mkdir(parents=True, exist_ok=True)
            style.save(figure, into / f"{name}.png")
            print(into / f"{name}.png")
    return code


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/plot")
    parser.add_argument("input", type=Path, metavar="OUTPUT_FOLDER|BENCH.json")
    parser.add_argument("--event", type=int, metavar="N")
    parser.add_argument("--into", type=Path, metavar="DIR")
    parser.add_argument("--label", metavar="TEXT")
    options = parser.parse_args(arguments)
    path: Path = options.input
    if path.is_file() and options.event is not None:
        parser.error("--event is for an output folder")
    try:
        if not path.is_dir():
            return draw_all(
                {path.stem: partial(speed.benchmarks, path, options.label or "")}, options.into or path.parent
            )
        folder = Folder(path, options.label)
        code = draw_all(pictures_of(folder, options.event), options.into or path / "pictures")
    except (BadInput, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    if not folder.has_details and folder.driver != "reko-cms":
        folder.notes.add(f"the event has no hits without `{folder.driver} run --details`")
    for note in sorted(folder.notes):
        print(f"note: {note}")
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
