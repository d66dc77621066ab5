"""Decorators for functions that need a program."""

from __future__ import annotations

import functools
from typing import Any, Callable

from salt.exceptions import CommandNotFoundError
from salt.utils import path


def which_bin(exes: list[str]) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def checking(*args: Any, **kwargs: Any) -> Any:
            if not path.which_bin(exes):
                raise CommandNotFoundError(f"The program {' or '.join(exes)} is not installed")
            return function(*args, **kwargs)

        return checking

    return decorate


def which(exe: str) -> Callable[[Any], Any]:
    return which_bin([exe])
