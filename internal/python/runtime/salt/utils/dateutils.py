"""Dates."""

from __future__ import annotations

from datetime import datetime
from typing import Any


def date_cast(date: Any) -> Any:
    if date is None or hasattr(date, "strftime"):
        return date or datetime.now()
    try:
        return datetime.fromtimestamp(float(date))
    except ValueError:
        return datetime.fromisoformat(date)


def strftime(date: Any = None, format: str = "%Y-%m-%d") -> Any:
    return date_cast(date).strftime(format)
