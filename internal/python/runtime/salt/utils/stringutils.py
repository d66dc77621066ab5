"""Text and bytes."""

from __future__ import annotations


def to_unicode(text: str | bytes, encoding: str | None = None, errors: str = "strict") -> str:
    return text if isinstance(text, str) else text.decode(encoding or "utf-8", errors)


def to_bytes(text: str | bytes, encoding: str | None = None, errors: str = "strict") -> bytes:
    return text.encode(encoding or "utf-8", errors) if isinstance(text, str) else bytes(text)


to_str = to_unicode
