"""Runs a state of a plug-in."""

from __future__ import annotations

import contextlib
import importlib
import sys
import traceback
from collections.abc import Iterator
from types import ModuleType
from typing import Any, TextIO

from brine import calls, loader


class WatchedOutput:
    """Standard output, which notes where it was first written to. The state is not stopped half way for that."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.place = ""

    def write(self, text: str) -> int:
        self.place = self.place or calls.place_of(traceback.extract_stack())
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextlib.contextmanager
def watching_output() -> Iterator[WatchedOutput]:
    """A state within another answers for its own prints."""
    outer: Any = sys.stdout
    watched = sys.stdout = WatchedOutput(outer.stream if isinstance(outer, WatchedOutput) else outer)
    try:
        yield watched
    finally:
        sys.stdout = outer


class Serializers:
    """A state's __serializers__."""

    def __getitem__(self, name: str) -> Any:
        module, _, function = name.partition(".")
        try:
            return getattr(importlib.import_module(f"salt.serializers.{module}"), function)
        except (ImportError, AttributeError):
            raise KeyError(name) from None


initialised: set[ModuleType] = set()


def run_state(path: str, name: str, own: dict[str, Any], low: dict[str, Any]) -> dict[str, Any]:
    """Pass a state's own arguments, and those of the engine's that it has room for."""
    module = loader.load(path)
    functions = loader.public_functions(module)
    parameters = calls.signature(functions[name]).parameters
    takes_any = calls.takes_any_keyword(functions[name])
    offered = {key: item for key, item in low.items() if takes_any or key in parameters}
    vars(module).update(__low__=low, __env__=low.get("__env__", "base"), __serializers__=Serializers())
    with watching_output() as output:
        if "mod_init" in functions and module not in initialised and functions["mod_init"](low):
            initialised.add(module)
        return {"report": calls.invoke(functions[name], [], {**offered, **own}), "printed": output.place}
