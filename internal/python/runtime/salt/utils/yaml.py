"""YAML, with the names that PyYAML has."""

from __future__ import annotations

from typing import IO, Any

from salt.exceptions import CommandExecutionError
from salt.serializers.yaml import deserialize, serialize


def safe_dump(data: Any, stream: IO[str] | None = None, **options: Any) -> str | None:
    text = str(serialize(data, **options)) + "\n"
    if stream is None:
        return text
    stream.write(text)
    return None


YAMLError = CommandExecutionError
dump = safe_dump
load = safe_load = deserialize
