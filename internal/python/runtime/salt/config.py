"""Settings."""

from __future__ import annotations

from typing import Any

from brine.channel import brine

DEFAULT_HASH_TYPE = "sha256"


def minion_config(path: str | None = None, *_: object, **__: object) -> Any:
    return brine.ask("config", "minion", path or "")


def master_config(path: str | None = None, *_: object, **__: object) -> Any:
    return brine.ask("config", "master", path or "")


client_config = master_config
