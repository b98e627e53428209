#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Checks that each public field list names its columns as its fields are named. The compiler only counts them."""

import re
import sys
from pathlib import Path

FIELD_LIST = re.compile(r"^( *)struct (\w*(?:Fields|Of))\b[^;{]*\{$(.*?)^\1\};", re.MULTILINE | re.DOTALL)
FIELDS = re.compile(r"^ *Field<(.*?)>\s+([\w, ]+);", re.MULTILINE)
COLUMNS = re.compile(r"columns\[\] =(.*?);", re.DOTALL)


def has_parts(field_type: str) -> bool:
    """Such a field has several columns, with names of their own."""
    return "<" in field_type or field_type in ("FourHits", "Bounds")


def names_its_columns(body: str) -> bool:
    expected = "".join(
        r"(\w+ )+" if has_parts(field_type) else name + " "
        for field_type, names in FIELDS.findall(body)
        for name in names.split(", ")
    )
    columns = COLUMNS.search(body)
    listed = re.findall(r'"(\w+)"', columns[1]) if columns else []
    return len(set(listed)) == len(listed) and re.fullmatch(expected, " ".join(listed) + " ") is not None


def main() -> int:
    lists = {
        f"{header}: {name}": body
        for header in sorted(Path("include").rglob("*.hpp"))
        if "detail" not in header.parts
        for _, name, body in FIELD_LIST.findall(header.read_text(encoding="utf-8"))
        if FIELDS.search(body)
    }
    wrong = [place for place, body in lists.items() if not names_its_columns(body)]
    for place in wrong:
        print(f"{place}: `columns` must name the fields, in their order")
    print(f"Field lists checked: {len(lists)}. Problems: {len(wrong)}.")
    return 1 if wrong or not lists else 0


if __name__ == "__main__":
    sys.exit(main())
