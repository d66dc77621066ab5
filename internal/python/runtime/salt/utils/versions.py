"""Versions."""

from __future__ import annotations

import operator
import re

OPERATORS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}


def sort_key(version: str) -> list[tuple[int, str]]:
    return [(int(part), "") if part.isdigit() else (-1, part) for part in re.findall(r"\d+|[a-z]+", str(version))]


def version_cmp(pkg1: str, pkg2: str) -> int:
    return (sort_key(pkg1) > sort_key(pkg2)) - (sort_key(pkg1) < sort_key(pkg2))


def compare(ver1: str = "", oper: str = "==", ver2: str = "") -> bool:
    return bool(OPERATORS[oper](version_cmp(ver1, ver2), 0))
