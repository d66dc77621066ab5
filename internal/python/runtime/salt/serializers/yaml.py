"""YAML, read and written by Brine."""

from __future__ import annotations

from typing import Any

from brine.dunders import functions


def serialize(obj: Any, **options: Any) -> Any:
    return functions["slsutil.serialize"]("yaml", obj, **options)


def deserialize(stream_or_string: Any) -> Any:
    text = stream_or_string.read() if hasattr(stream_or_string, "read") else stream_or_string
    return functions["slsutil.deserialize"]("yaml", text.decode() if isinstance(text, bytes) else text)
