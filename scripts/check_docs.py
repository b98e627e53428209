#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Checks that the code quoted in the Markdown pages equals its source, and that their links resolve.

    scripts/check_docs.py [--refresh] [PAGE...]

It reads the pages named, or else *.md and docs/*.md. With --refresh it first rewrites each quote from its source.
The exit code is 1 if anything is wrong.

To quote from any file under examples/, mark the lines there (with # for // in CMake, shell or Python):

    // [fit]
    reko::fit_helices(exec, ...);
    // [/fit]

Then put a comment and an empty code block in the page, and run --refresh:

    <!-- snippet: examples/snippets/helix_fits.cpp#fit -->
    ```cpp
    ```

A quote loses its common indentation and the markers within it. Without "#fit" it is the whole file but its licence line.
"""

import argparse
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent

MARKER = re.compile(r"\s*(?://|#) \[(/?[\w-]+)\]\s*")
QUOTE = re.compile(
    r"^<!-- snippet:(?P<source>.*?)-->\n(?:(?P<fence>```\w*\n)(?P<code>(?s:.*?))^```$)?",
    re.MULTILINE,
)
CODE_BLOCK = re.compile(r"^ *```.*?^ *```$", re.MULTILINE | re.DOTALL)
INLINE_CODE = re.compile(r"`[^`\n]*`|\$\$.*?\$\$", re.DOTALL)
HEADING = re.compile(r"^#{1,6} +(.*?) *$", re.MULTILINE)
LINK = re.compile(r"""\]\(([^)\s]+)(?:\s+"[^"]*")?\)|\b(?:src|href)="([^"]+)"|^\[[^\]]+\]: +(\S+)""", re.MULTILINE)

Problem = tuple[int, str]  # a position in a page's text, and what is wrong there


def quoted_code(source: str) -> str:
    """The text that FILE or FILE#NAME stands for. Raises ValueError if there is none."""
    file, _, name = source.strip().partition("#")
    path = (ROOT / file).resolve()
    if not path.is_relative_to(ROOT / "examples") or not path.is_file():
        raise ValueError(f"{file} is not a file under examples/")
    lines = [line for line in path.read_text("utf-8").splitlines() if "SPDX-License-Identifier" not in line]
    marks = [found[1] if (found := MARKER.fullmatch(line)) else None for line in lines]
    first, end = 0, len(lines)
    if name:
        if [mark for mark in marks if mark in (name, f"/{name}")] != [name, f"/{name}"]:
            raise ValueError(f"{file} must have one [{name}] and then one [/{name}]")
        first, end = marks.index(name), marks.index(f"/{name}")
    kept = [lines[i] for i in range(first, end) if marks[i] is None]
    return textwrap.dedent("\n".join(kept)).strip("\n") + "\n"


def refreshed(text: str) -> str:
    """The page with each quote rewritten. Those that cannot be are left for quote_problems() to report."""

    def rewrite(quote: re.Match[str]) -> str:
        try:
            code = quoted_code(quote["source"])
        except ValueError:
            return quote[0]
        return f"<!-- snippet:{quote['source']}-->\n{quote['fence']}{code}```" if quote["fence"] else quote[0]

    return QUOTE.sub(rewrite, text)


def quote_problems(text: str) -> Iterator[Problem]:
    for quote in QUOTE.finditer(text):
        try:
            if not quote["fence"]:
                yield quote.start(), "a code block must start on the line after a snippet's comment"
            elif quote["code"] != quoted_code(quote["source"]):
                yield quote.start(), f"differs from {quote['source'].strip()}; run scripts/check_docs.py --refresh"
        except ValueError as error:
            yield quote.start(), str(error)


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces for each match, so that positions stay."""
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives to the page's headings."""
    headings = HEADING.findall(blanked(CODE_BLOCK, page.read_text("utf-8")))
    titles = (re.sub(r"\]\([^)]*\)", "", heading).lower() for heading in headings)
    counts = Counter(re.sub(r"[^\w\- ]", "", title).replace(" ", "-") for title in titles)
    return {f"{slug}-{i}" if i else slug for slug, count in counts.items() for i in range(count)}


def link_problems(page: Path, text: str) -> Iterator[Problem]:
    for link in LINK.finditer(blanked(INLINE_CODE, blanked(CODE_BLOCK, text))):
        address = link[1] or link[2] or link[3]
        if re.match(r"[a-z]+:", address):
            continue
        file, _, anchor = unquote(address).partition("#")
        target = page.parent / file if file else page
        if not target.exists():
            yield link.start(), f"the link to {address} names no file"
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield link.start(), f"the link to {address} names no heading"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--refresh", action="store_true", help="rewrite the quotes from their sources")
    parser.add_argument("pages", nargs="*", type=Path, metavar="PAGE")
    arguments = parser.parse_args()
    pages: list[Path] = arguments.pages or [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

    problems = 0
    for page in pages:
        if not page.is_file():
            parser.error(f"{page} is not a file")
        text = page.read_text("utf-8")
        if arguments.refresh and (new_text := refreshed(text)) != text:
            page.write_text(new_text, "utf-8")
            text = new_text
        for position, cause in sorted([*quote_problems(text), *link_problems(page, text)]):
            line = text.count("\n", 0, position) + 1
            print(f"{page}:{line}: {cause}", file=sys.stderr)
            problems += 1
    print(f"Pages checked: {len(pages)}. Problems: {problems}.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
