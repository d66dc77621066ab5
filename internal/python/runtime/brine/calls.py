"""Calls a plug-in's function, and says where it went wrong."""

from __future__ import annotations

import functools
import inspect
import sys
import traceback
from typing import Any, Callable

from salt.exceptions import SaltException, SaltInvocationError

signature = functools.lru_cache(maxsize=None)(inspect.signature)


def takes_any_keyword(function: Callable[..., Any]) -> bool:
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature(function).parameters.values())


def invoke(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    try:
        return function(*args, **kwargs)
    except TypeError:
        try:
            signature(function).bind(*args, **kwargs)
        except TypeError as error:
            raise SaltInvocationError(f"Passed invalid arguments: {error}") from None
        raise


def first_line(function: Callable[..., Any]) -> int:
    code = getattr(inspect.unwrap(function), "__code__", None)  # a partial has none
    return code.co_firstlineno if code else 0


def place_of(stack: list[traceback.FrameSummary]) -> str:
    """Return the innermost line that is a plug-in's own, as "file, line N"."""
    frames = [frame for frame in stack if not frame.filename.startswith("<")]
    own = [frame for frame in frames if not frame.filename.startswith(sys.base_prefix + "/lib")] or frames
    return f"{own[-1].filename}, line {own[-1].lineno}" if own else ""


def explain(error: BaseException) -> str:
    text = str(error) if isinstance(error, SaltException) else f"{type(error).__name__}: {error}"
    if isinstance(error, ModuleNotFoundError) and str(error.name).startswith("salt."):
        text = f"Brine does not provide {error.name}"
    place = place_of(traceback.extract_tb(error.__traceback__))
    return f"{text} ({place})" if place else text
