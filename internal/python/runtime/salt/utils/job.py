"""Jobs."""

from __future__ import annotations

from typing import Any


def get_keep_jobs_seconds(opts: Any) -> Any:
    return opts.get("keep_jobs_seconds", 86400)
