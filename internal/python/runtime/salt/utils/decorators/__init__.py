"""Decorators."""

from __future__ import annotations

import functools
import importlib.util
from types import ModuleType
from typing import Any, Callable

import salt


def __getattr__(name: str) -> ModuleType:
    return salt.__getattr__(f"utils.decorators.{name}")


def memoize(function: Callable[..., Any]) -> Callable[..., Any]:
    results: dict[str, Any] = {}

    @functools.wraps(function)
    def remembering(*args: Any, **kwargs: Any) -> Any:
        key = repr((args, sorted(kwargs.items())))
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]

    return remembering


def depends(*needs: Any, fallback_function: Any = None) -> Callable[[Any], Any]:
    """Leave a function out unless each need is true, or names a module that is installed."""
    is_met = all(importlib.util.find_spec(need) if isinstance(need, str) else need for need in needs)
    return lambda function: function if is_met else fallback_function
