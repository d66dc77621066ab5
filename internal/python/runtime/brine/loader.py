"""Loads plug-ins from their files."""

from __future__ import annotations

import functools
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import os
import sys
from types import ModuleType
from typing import Any, Callable

from brine import dunders

utility_folders: list[str] = []


def shared_globals() -> dict[str, Any]:
    return {
        "__salt__": dunders.functions,
        "__states__": dunders.states,
        "__opts__": dunders.opts,
        "__grains__": dunders.grains,
        "__pillar__": dunders.pillar,
        "__context__": dunders.context,
        "__utils__": dunders.Utilities(utilities),
        **dunders.of_job,
    }


def stem(path: str) -> str:
    name = os.path.basename(path)[: -len(".py")]
    return os.path.basename(os.path.dirname(path)) if name == "__init__" else name


@functools.lru_cache(maxsize=None)
def load(path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"salt.loaded.folder{len(sys.modules)}.{stem(path)}", path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python module")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    vars(module).update(shared_globals())
    spec.loader.exec_module(module)
    initialise = vars(module).get("__init__")
    if inspect.isfunction(initialise):
        initialise(dunders.opts)
    return module


@functools.lru_cache(maxsize=None)
def public_functions(module: ModuleType) -> dict[str, Callable[..., Any]]:
    aliases = getattr(module, "__func_alias__", {})
    return {
        aliases.get(name, name): item
        for name, item in vars(module).items()
        if not name.startswith("_") and is_offered(item, module)
    }


def is_offered(item: Any, module: ModuleType) -> bool:
    """A function that the plug-in has only imported is none of its own."""
    if isinstance(item, functools.partial):
        return True
    return inspect.isfunction(item) and (item.__module__ == module.__name__ or item.__globals__ is vars(module))


def virtual_name(path: str) -> tuple[str, str]:
    """Return the name that a plug-in goes by and, if it declines to load, why."""
    module = load(path)
    verdict = module.__virtual__() if hasattr(module, "__virtual__") else True
    public_functions.cache_clear()  # __virtual__ may have added some
    verdict, reason = (*verdict, None)[:2] if isinstance(verdict, tuple) else (verdict, None)
    name = verdict if verdict and isinstance(verdict, str) else getattr(module, "__virtualname__", stem(path))
    return name, "" if verdict else str(reason or "its __virtual__ returned False")


def utilities(name: str) -> dict[str, Callable[..., Any]]:
    for folder in utility_folders:
        for path in (os.path.join(folder, name + ".py"), os.path.join(folder, name, "__init__.py")):
            if os.path.isfile(path):
                return {f"{name}.{key}": function for key, function in public_functions(load(path)).items()}
    return {}


class BuiltInModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Lets `import salt.modules.NAME` reach Brine's functions, also from a plug-in that overrides them."""

    def find_spec(self, name: str, *_: object, **__: object) -> importlib.machinery.ModuleSpec | None:
        if name.split(".")[:2] == ["salt", "modules"]:
            return importlib.machinery.ModuleSpec(name, self, is_package=name == "salt.modules")
        return None

    def exec_module(self, module: ModuleType) -> None:
        prefix = module.__name__.rpartition(".")[2].replace("cmdmod", "cmd")

        def find(name: str) -> Callable[..., Any]:
            function = dunders.built_in.get(f"{prefix}.{name.strip('_').replace('_quiet', '')}")
            if function is None or name.startswith("__"):
                raise AttributeError(f"Brine does not provide {module.__name__}.{name}")
            return function

        vars(module)["__getattr__"] = find
