"""Differences between dicts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


class DictDiffer:
    def __init__(self, current_dict: Any, past_dict: Any) -> None:
        self.current_dict, self.past_dict = current_dict, past_dict

    def added(self) -> set[Any]:
        return set(self.current_dict) - set(self.past_dict)

    def removed(self) -> set[Any]:
        return set(self.past_dict) - set(self.current_dict)

    def unchanged(self) -> set[Any]:
        return {key for key, item in self.past_dict.items() if key in self.current_dict and self.current_dict[key] == item}

    def changed(self) -> set[Any]:
        return set(self.past_dict) - self.removed() - self.unchanged()


diff = DictDiffer


def _without_shared(own: Any, other: Any, ignore: Any) -> Any:
    kept = {key: item for key, item in own.items() if key not in ignore and (key not in other or other[key] != item)}
    for key, item in kept.items():
        if isinstance(item, dict) and isinstance(other.get(key), dict):
            kept[key] = _without_shared(item, other[key], ignore)
    return kept


def deep_diff(old: Any, new: Any, ignore: Any = None) -> dict[str, Any]:
    sides = {"old": _without_shared(old, new, ignore or ()), "new": _without_shared(new, old, ignore or ())}
    return {side: data for side, data in sides.items() if data}


class RecursiveDictDiffer:
    NONE_VALUE = "<_null_>"

    def __init__(self, past_dict: Any, current_dict: Any, ignore_missing_keys: bool = True) -> None:
        self.past_dict, self.current_dict, self.ignore_missing_keys = past_dict, current_dict, ignore_missing_keys
        self.leaves = list(self._walk((), past_dict, current_dict))
        self.diffs = self._nest(lambda old, new: {"new": new, "old": old})
        self.old_values, self.new_values = self._nest(lambda old, _: old), self._nest(lambda _, new: new)

    def _walk(self, path: tuple[Any, ...], past: Any, current: Any) -> Iterator[tuple[Any, Any, Any]]:
        for key in current if self.ignore_missing_keys else {**current, **past}:
            old, new = past.get(key, self.NONE_VALUE), current.get(key, self.NONE_VALUE)
            if isinstance(old, dict) and isinstance(new, dict):
                yield from self._walk((*path, key), old, new)
            else:
                yield (*path, key), old, new

    def _nest(self, leaf: Any) -> dict[Any, Any]:
        nested: dict[Any, Any] = {}
        for path, old, new in self.leaves:
            if old != new:
                holder = nested
                for step in path[:-1]:
                    holder = holder.setdefault(step, {})
                holder[path[-1]] = leaf(old, new)
        return nested

    def _keys(self, separator: str, wanted: Any) -> list[str]:
        return sorted(separator.join(map(str, path)) for path, old, new in self.leaves if wanted(old, new))

    def added(self, separator: str = ".") -> list[str]:
        return self._keys(separator, lambda old, _: old is self.NONE_VALUE)

    def removed(self, separator: str = ".") -> list[str]:
        return self._keys(separator, lambda _, new: new is self.NONE_VALUE)

    def changed(self, separator: str = ".") -> list[str]:
        return self._keys(separator, lambda old, new: old != new and self.NONE_VALUE not in (old, new))

    def unchanged(self, separator: str = ".") -> list[str]:
        return self._keys(separator, lambda old, new: old == new)


recursive_diff = RecursiveDictDiffer
