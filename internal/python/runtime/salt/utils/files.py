"""Files."""

from __future__ import annotations

import os
import tempfile
from typing import IO, Any


def fopen(path: Any, mode: str = "r", **options: Any) -> IO[Any]:
    if "b" not in mode:
        options.setdefault("encoding", "utf-8")
    return open(path, mode, **options)


def mkstemp(**options: Any) -> Any:
    descriptor, path = tempfile.mkstemp(**options)
    os.close(descriptor)
    return path
