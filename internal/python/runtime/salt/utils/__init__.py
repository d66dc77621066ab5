"""Helpers for plug-ins."""

from types import ModuleType

import salt


def __getattr__(name: str) -> ModuleType:
    return salt.__getattr__(f"utils.{name}")
