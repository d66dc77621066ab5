"""JSON."""

from __future__ import annotations

import json
from json import JSONDecodeError, dump, dumps, load, loads
from typing import Any

__all__ = ["JSONDecodeError", "dump", "dumps", "find_json", "json", "load", "loads"]


def find_json(raw: str) -> Any:
    """Return the first object or list that begins a line."""
    lines = raw.splitlines()
    for number, line in enumerate(lines):
        if line.lstrip().startswith(("{", "[")):
            try:
                return json.JSONDecoder().raw_decode("\n".join(lines[number:]).lstrip())[0]
            except ValueError:
                continue
    raise ValueError("the text holds no JSON")
