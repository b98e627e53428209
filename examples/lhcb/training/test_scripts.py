# SPDX-License-Identifier: Apache-2.0
"""The scripts accept the models that reko-lhcb does. Run this file to test that."""

import io
import tempfile
import unittest
from contextlib import redirect_stderr
from pathlib import Path
from unittest.mock import patch

from model import PvFinder
from safetensors.torch import save_file
from train import parse_options
from weights import read_model


def join_read(made_with: str, metadata: dict[str, str] | None = None, join: str | None = None) -> tuple[str, bool]:
    """The join of a model that was saved and read, and whether it was said to be assumed."""
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()) as errors:
        path = Path(folder) / "net"
        save_file(PvFinder(2, 1, made_with).state_dict(), path, metadata)
        return read_model(path, join).join, "assumed" in errors.getvalue()


class ScriptTests(unittest.TestCase):
    def test_join_comes_from_file_caller_or_shapes(self) -> None:
        self.assertEqual(join_read("add"), ("none", True))
        self.assertEqual(join_read("add", join="add"), ("add", False))
        self.assertEqual(join_read("add", {"join": "add"}), ("add", False))
        self.assertEqual(join_read("none", {"join": "none"}, "none"), ("none", False))
        self.assertEqual(join_read("concatenate"), ("concatenate", False))

    def test_contradictions_are_refused(self) -> None:
        self.assertRaisesRegex(SystemExit, "its join is 'add', not 'none'", join_read, "add", {"join": "add"}, "none")
        self.assertRaisesRegex(SystemExit, "up2.0.weight", join_read, "concatenate", None, "add")
        self.assertRaisesRegex(SystemExit, "join must be one of", join_read, "none", {"join": ""})
        self.assertRaisesRegex(SystemExit, "format_version is 2", join_read, "none", {"format_version": "2"})

    def test_training_refuses_a_model_too_wide_to_fuse(self) -> None:
        command = ["train.py", "sample", "--output", "net"]
        for option, most in (("--channels", 64), ("--latent", 8)):
            with patch("sys.argv", [*command, option, str(most)]):
                parse_options()
            with patch("sys.argv", [*command, option, str(most + 1)]), redirect_stderr(io.StringIO()) as errors:
                self.assertRaises(SystemExit, parse_options)
            self.assertIn(f"{option} must be at most {most}", errors.getvalue())


if __name__ == "__main__":
    unittest.main()
