"""The part of Salt's Python interface that plug-ins import, written for Brine."""

import importlib
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    """Plug-ins often use a module that only Salt itself has imported."""
    try:
        return importlib.import_module(f"{__name__}.{name}")
    except ModuleNotFoundError:
        raise AttributeError(f"Brine does not provide {__name__}.{name}") from None
