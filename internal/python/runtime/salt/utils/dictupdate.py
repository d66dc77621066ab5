"""Merging."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

from brine.dunders import functions


def update(dest: Any, upd: Any, recursive_update: bool = True, merge_lists: bool = False) -> Any:
    for key, new in upd.items():
        old = dest.get(key) if recursive_update else None
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            update(old, new, merge_lists=merge_lists)
        elif merge_lists and isinstance(old, list) and isinstance(new, list):
            dest[key] = copy.deepcopy(old) + [item for item in new if item not in old]
        else:
            dest[key] = new
    return dest


def merge(obj_a: Any, obj_b: Any, strategy: str = "smart", renderer: str = "yaml", merge_lists: bool = False) -> Any:
    return functions["slsutil.merge"](obj_a, obj_b, strategy, renderer, merge_lists)


def _holder(data: Any, keys: str, delimiter: str) -> tuple[Any, str]:
    *steps, last = keys.split(delimiter)
    for step in steps:
        if not isinstance(data.get(step), dict):
            data[step] = {}
        data = data[step]
    return data, last


def set_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder, key = _holder(in_dict, keys, delimiter)
    holder[key] = value
    return in_dict


def update_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder, key = _holder(in_dict, keys, delimiter)
    holder[key] = {**(holder.get(key) or {}), **dict(value)}
    return in_dict


def extend_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder, key = _holder(in_dict, keys, delimiter)
    holder[key] = [*(holder.get(key) or []), *value]
    return in_dict


def append_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    return extend_dict_key_value(in_dict, keys, [value], delimiter)
