"""Copies of functions."""

from __future__ import annotations

import types
from typing import Any


def namespaced_function(function: Any, global_dict: dict[str, Any], **_: object) -> Any:
    for name, item in function.__globals__.items():
        global_dict.setdefault(name, item)
    copy = types.FunctionType(function.__code__, global_dict, function.__name__, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    vars(copy).update(vars(function))
    return copy


def alias_function(fun: Any, name: str, doc: str | None = None) -> Any:
    alias = namespaced_function(fun, fun.__globals__)
    alias.__name__, alias.__doc__ = name, doc or fun.__doc__
    return alias
