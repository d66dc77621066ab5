"""Text and bytes."""

from __future__ import annotations

import fnmatch
import re
from typing import Any


def to_unicode(text: str | bytes, encoding: str | None = None, errors: str = "strict") -> str:
    return text if isinstance(text, str) else text.decode(encoding or "utf-8", errors)


def to_bytes(text: str | bytes, encoding: str | None = None, errors: str = "strict") -> bytes:
    return text.encode(encoding or "utf-8", errors) if isinstance(text, str) else bytes(text)


to_str = to_unicode


def to_num(text: str) -> Any:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return text


def to_none(text: Any) -> Any:
    return None if str(text).lower() == "none" else text


def to_bool(text: Any) -> Any:
    return {"true": True, "false": False}.get(str(text).strip().lower(), text)


def is_quoted(value: str) -> str:
    return value[0] if value[:1] in ("'", '"') and value[0] == value[-1] else ""


def dequote(value: str) -> str:
    return value[1:-1] if is_quoted(value) else value


def contains_whitespace(text: str) -> bool:
    return any(letter.isspace() for letter in text)


def expr_match(line: str, expr: str) -> bool:
    try:
        return fnmatch.fnmatch(line, expr) or bool(re.fullmatch(expr, line))
    except re.error:
        return False
