"""Versions."""

from __future__ import annotations

import functools
import logging
import operator
import re
from typing import Any, Callable

OPERATORS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}


def sort_key(version: str) -> list[tuple[int, str]]:
    return [(int(part), "") if part.isdigit() else (-1, part) for part in re.findall(r"\d+|[a-z]+", str(version))]


def release_key(version: str) -> list[tuple[int, str]]:
    """Letters sort before the end, as 1.0rc1 does before 1.0, and trailing zeros do not count."""
    text = re.sub(r"(\.0+)+(?![\d.])", "", str(version).lower())
    return [(int(part), "") if part.isdigit() else (-2, part) for part in re.findall(r"\d+|[a-z]+", text)] + [(-1, "")]


def version_cmp(pkg1: str, pkg2: str, ignore_epoch: bool = False) -> int:
    return (sort_key(pkg1) > sort_key(pkg2)) - (sort_key(pkg1) < sort_key(pkg2))


def compare(ver1: str = "", oper: str = "==", ver2: str = "", cmp_func: Callable[..., int] | None = None, **_: Any) -> bool:
    return bool(OPERATORS[oper]((cmp_func or version_cmp)(ver1, ver2), 0))


@functools.total_ordering
class LooseVersion:
    key = staticmethod(sort_key)

    def __init__(self, vstring: Any) -> None:
        self.vstring = str(vstring)
        self.version = [int(part) if part.isdigit() else part for part in re.findall(r"\d+|[a-z]+", self.vstring)]

    def __str__(self) -> str:
        return self.vstring

    def __hash__(self) -> int:
        return hash(tuple(self.key(self.vstring)))

    def __eq__(self, other: object) -> bool:
        return self.key(self.vstring) == self.key(str(other))

    def __lt__(self, other: object) -> bool:
        return self.key(self.vstring) < self.key(str(other))


class Version(LooseVersion):
    key = staticmethod(release_key)


StrictVersion = parse = Version


def warn_until(version: Any, message: str, *_: object, **__: object) -> None:
    logging.warning(message.replace("{version}", str(version)).replace("{date}", str(version)))


warn_until_date = warn_until
