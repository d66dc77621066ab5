"""JSON."""

from __future__ import annotations

import json
from typing import Any

serialize = json.dumps


def deserialize(stream_or_string: Any, **options: Any) -> Any:
    return json.loads(stream_or_string.read() if hasattr(stream_or_string, "read") else stream_or_string, **options)
