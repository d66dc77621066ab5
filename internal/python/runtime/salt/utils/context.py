"""Globals for the length of a call."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def func_globals_inject(func: Any, **overrides: Any) -> Iterator[None]:
    scope = func.__globals__
    hidden = {name: scope[name] for name in overrides if name in scope}
    scope.update(overrides)
    try:
        yield
    finally:
        for name in overrides:
            del scope[name]
        scope.update(hidden)
