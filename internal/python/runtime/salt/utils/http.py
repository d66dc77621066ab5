"""HTTP, by Brine's client."""

from __future__ import annotations

from typing import Any

from brine.dunders import functions


def query(url: str, method: str = "GET", **options: Any) -> Any:
    given = {key: item for key, item in options.items() if item is not None and key != "opts"}
    return functions["http.query"](url, method=method, **given)
