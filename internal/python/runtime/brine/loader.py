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


class PluginLoader(importlib.machinery.SourceFileLoader):
    """While a plug-in loads, it can import the files beside it."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(shared_globals())
        sys.path.append(os.path.dirname(self.path))
        try:
            super().exec_module(module)
        finally:
            sys.path.remove(os.path.dirname(self.path))
        initialise = vars(module).get("__init__")
        if inspect.isfunction(initialise):
            initialise(dunders.opts)


PACKAGE = "brine_plugins_"


@functools.lru_cache(maxsize=None)
def package_of(folder: str) -> str:
    """Make a folder of plug-ins a package, so that one can import another with a dot."""
    package = ModuleType(f"{PACKAGE}{len(sys.modules)}")
    package.__path__ = [folder]
    sys.modules[package.__name__] = package
    return package.__name__


def file_in(folder: str, name: str) -> str | None:
    paths = os.path.join(folder, name + ".py"), os.path.join(folder, name, "__init__.py")
    return next(filter(os.path.isfile, paths), None)


class Plugins(importlib.abc.MetaPathFinder):
    """Finds the members of those packages."""

    def find_spec(self, name: str, *_: object, **__: object) -> importlib.machinery.ModuleSpec | None:
        package, _dot, own = name.partition(".")
        path = file_in(sys.modules[package].__path__[0], own) if package.startswith(PACKAGE) else None
        return importlib.util.spec_from_file_location(name, path, loader=PluginLoader(name, path)) if path else None


@functools.lru_cache(maxsize=None)
def load(path: str) -> ModuleType:
    folder = os.path.dirname(path[: -len("/__init__.py")] if path.endswith("/__init__.py") else path)
    return importlib.import_module(f"{package_of(folder)}.{stem(path)}")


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
        if path := file_in(folder, name):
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
