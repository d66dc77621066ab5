"""Nested data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def traverse_dict_and_list(data: Any, key: Any, default: Any = None, delimiter: str = ":") -> Any:
    for step in key.split(delimiter) if isinstance(key, str) else key:
        try:
            if isinstance(data, list):
                holders = [item for item in data if isinstance(item, Mapping) and step in item]
                data = holders[0][step] if holders else data[int(step)]
            else:
                data = data[step] if step in data else data[int(step)]
        except (LookupError, TypeError, ValueError):
            return default
    return data


traverse_dict = traverse_dict_and_list


def is_true(value: Any = None) -> bool:
    try:
        return float(value) > 0
    except (TypeError, ValueError):
        return value.lower() == "true" if isinstance(value, str) else bool(value)


def compare_dicts(old: Any = None, new: Any = None) -> dict[Any, Any]:
    old, new = old or {}, new or {}
    changed = [key for key in {**old, **new} if key not in old or key not in new or old[key] != new[key]]
    return {key: {"old": old.get(key, ""), "new": new.get(key, "")} for key in changed}
