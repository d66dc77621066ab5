"""Arguments."""

from __future__ import annotations

import inspect
import shlex
from typing import Any

from salt.exceptions import SaltException, SaltInvocationError
from salt.serializers.yaml import deserialize

get_function_argspec = inspect.getfullargspec


def clean_kwargs(**kwargs: Any) -> dict[str, Any]:
    return {key: item for key, item in kwargs.items() if not key.startswith("__")}


def invalid_kwargs(invalid_kwargs: dict[str, Any], raise_exc: bool = True) -> str:
    message = "The following keyword arguments are not valid: " + ", ".join(
        f"{key}={item}" for key, item in invalid_kwargs.items()
    )
    if raise_exc:
        raise SaltInvocationError(message)
    return message


def shlex_split(text: Any, **options: Any) -> Any:
    return shlex.split(text, **options) if isinstance(text, str) else text


def split_input(val: Any, mapper: Any = None) -> list[Any]:
    items = val if isinstance(val, list) else [item.strip() for item in str(val).split(",")]
    return [mapper(item) for item in items] if mapper else list(items)


def yamlify_arg(arg: Any) -> Any:
    try:
        return deserialize(arg) if isinstance(arg, str) and arg.strip() and "#" not in arg else arg
    except SaltException:
        return arg
