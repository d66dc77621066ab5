"""Iterators."""

from __future__ import annotations

from collections.abc import Iterator


def split(orig: str, sep: str | None = None) -> Iterator[str]:
    parts = orig.split(sep)
    return iter(parts[:-1] if parts and not parts[-1] else parts)
