"""Starts the host from sources that Brine sends, so that nothing is written to disk."""

from __future__ import annotations

import importlib
import importlib.abc
import importlib.machinery
import json
import os
import sys
from types import ModuleType


class SentSources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources

    def find_spec(self, name: str, *_: object, **__: object) -> importlib.machinery.ModuleSpec | None:
        stem = name.replace(".", "/")
        for path in (stem + ".py", stem + "/__init__.py"):
            if path in self.sources:
                return importlib.machinery.ModuleSpec(name, self, origin=path, is_package=path != stem + ".py")
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__spec__ and module.__spec__.origin)
        exec(compile(self.sources[path], f"<brine>/{path}", "exec", dont_inherit=True), module.__dict__)


sys.path = [folder for folder in sys.path if folder]  # not the working folder, which anyone may have written to
for descriptor in (3, 4):
    os.set_inheritable(descriptor, False)
requests, answers = os.fdopen(3, "rb"), os.fdopen(4, "wb")
sys.meta_path.insert(0, SentSources(json.loads(requests.readline())))
importlib.import_module("brine.serve").main(requests, answers)
