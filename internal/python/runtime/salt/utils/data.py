"""Nested data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any


def traverse_dict_and_list(data: Any, key: Any, default: Any = None, delimiter: str = ":") -> Any:
    if isinstance(key, str):
        key = key.split(delimiter)
    for step in key if isinstance(key, (list, tuple)) else [key]:
        try:
            if isinstance(data, (str, bytes)):  # a letter of a text is no entry
                return default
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


def compare_lists(old: Any = None, new: Any = None) -> dict[str, Any]:
    old, new = old or [], new or []
    sides = {"new": [item for item in new if item not in old], "old": [item for item in old if item not in new]}
    return {side: items for side, items in sides.items() if items}


def _convert(data: Any, leaf: Any, preserve_tuples: bool) -> Any:
    if isinstance(data, Mapping):
        return {_convert(key, leaf, True): _convert(item, leaf, preserve_tuples) for key, item in data.items()}
    if isinstance(data, (list, tuple)):
        items = [_convert(item, leaf, preserve_tuples) for item in data]
        return tuple(items) if preserve_tuples and isinstance(data, tuple) else items
    return leaf(data)


def decode(data: Any, encoding: str | None = None, errors: str = "strict", keep: bool = False, **options: Any) -> Any:
    def leaf(item: Any) -> Any:
        try:
            return item.decode(encoding or "utf-8", errors) if isinstance(item, (bytes, bytearray)) else item
        except UnicodeDecodeError:
            if keep:
                return item
            raise

    return _convert(data, leaf, options.get("preserve_tuples", False))


def encode(data: Any, encoding: str | None = None, errors: str = "strict", **options: Any) -> Any:
    def leaf(item: Any) -> Any:
        return item.encode(encoding or "utf-8", errors) if isinstance(item, str) else item

    return _convert(data, leaf, options.get("preserve_tuples", False))


decode_dict = decode_list = decode
encode_dict = encode_list = encode


def exactly_n(iterable: Iterable[Any], amount: int = 1) -> bool:
    return sum(map(bool, iterable)) == amount


exactly_one = exactly_n


def is_list(value: Any) -> bool:
    return isinstance(value, list)


def is_iter(thing: Any, ignore: Any = (str,)) -> bool:
    return isinstance(thing, Iterable) and not (ignore and isinstance(thing, ignore))


def is_dictlist(data: Any) -> bool:
    return isinstance(data, list) and all(isinstance(item, dict) and len(item) == 1 for item in data)


def repack_dictlist(data: Any, strict: bool = False, recurse: bool = False) -> dict[Any, Any]:
    packed: dict[Any, Any] = {}
    for item in data:
        if isinstance(item, (str, int, float)) and not strict:
            packed[item] = None
        elif is_dictlist([item]):
            packed.update(
                {
                    key: repack_dictlist(inner, recurse=True) if recurse and is_dictlist(inner) else inner
                    for key, inner in item.items()
                }
            )
        else:
            return {}
    return packed


def filter_falsey(data: Any, recurse_depth: int | None = None, ignore_types: Any = ()) -> Any:
    def inner(item: Any) -> Any:
        return filter_falsey(item, recurse_depth - 1, ignore_types) if recurse_depth else item

    def stays(item: Any) -> bool:
        return bool(item) or type(item) in ignore_types

    if isinstance(data, dict):
        return type(data)((key, kept) for key, item in data.items() if stays(kept := inner(item)))
    return type(data)(filter(stays, map(inner, data))) if isinstance(data, (list, tuple, set)) else data
