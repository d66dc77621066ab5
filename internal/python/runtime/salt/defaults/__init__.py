"""Constants."""

from __future__ import annotations

DEFAULT_TARGET_DELIM = ":"
NOT_SET = object()
