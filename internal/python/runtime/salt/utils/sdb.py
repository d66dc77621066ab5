"""References of the form sdb://PROFILE/KEY."""

from __future__ import annotations

from typing import Any

from brine.dunders import functions


def sdb_get(uri: Any, opts: object = None, utils: object = None, strict: bool = False) -> Any:
    return functions["sdb.get"](uri, strict=strict)


def sdb_set(uri: str, value: Any, opts: object = None, utils: object = None) -> Any:
    return functions["sdb.set"](uri, value)
