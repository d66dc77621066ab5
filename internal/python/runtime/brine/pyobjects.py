"""The pyobjects renderer, in which a call such as File.managed(...) declares a state."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Callable

from brine import dunders, loader
from salt.exceptions import SaltException

REQUISITE = re.compile(r"(listen|onchanges|onfail|prereq|require|watch|use)(_in|_any|_all)?")
SALT_IMPORT = re.compile(r"^\s*(?:import\s+(?P<whole>salt://\S+)|from\s+(?P<url>salt://\S+)\s+import\s+(?P<names>.+?))\s*$")


class Extension:
    """The ID of a state that is declared elsewhere."""

    def __init__(self, state_id: str) -> None:
        self.state_id = state_id


class Reference:
    """Names a state in a requisite. In a "with", it is a requisite of each state that is declared inside."""

    def __init__(self, document: Document, module: str, state_id: str, requisite: str = "require") -> None:
        self.document, self.requisite = document, requisite
        self.target = {module: state_id}

    def __call__(self) -> dict[str, str]:
        return dict(self.target)

    def __enter__(self) -> None:
        self.document.enclosing.append(self)

    def __exit__(self, *_: object) -> None:
        self.document.enclosing.pop()


class StateModule:
    """File, Pkg and the like. Calling one refers to a state, and calling one of its functions declares a state."""

    def __init__(self, document: Document, name: str) -> None:
        self._document, self._name = document, name

    def __call__(self, id_: str, requisite: str = "require") -> Reference:
        return Reference(self._document, self._name, id_, requisite)

    def __getattr__(self, function: str) -> Callable[..., Reference]:
        if f"{self._name}.{function}" not in dunders.states:
            raise AttributeError(f"the state '{self._name}.{function}' is not available")
        return functools.partial(self._document.declare, self._name, function)


class Map:
    """A subclass takes on the attributes of those inner classes that match the grains."""

    def __init_subclass__(cls) -> None:
        inner = {name: item for name, item in vars(cls).items() if isinstance(item, type)}
        priority = list(getattr(cls, "priority", ()))

        def grain_of(name: str) -> str:
            return getattr(inner[name], "__grain__", "os_family")

        def rank(name: str) -> int:
            return priority.index(grain_of(name)) if grain_of(name) in priority else -1

        attributes: dict[str, Any] = {}
        for name in sorted(inner, key=rank):
            if dunders.functions["grains.get"](grain_of(name)) == getattr(inner[name], "__match__", name):
                attributes.update((key, item) for key, item in vars(inner[name]).items() if not key.startswith("_"))
        if hasattr(cls, "merge"):
            attributes.update(dunders.functions["pillar.get"](cls.merge) or {})
        for key, item in attributes.items():
            setattr(cls, key, item)


class Document:
    """What one SLS declares."""

    def __init__(self, saltenv: str, sls: str) -> None:
        self.saltenv, self.sls = saltenv, sls
        self.states: dict[str, Any] = {}
        self.extensions: dict[str, Any] = {}
        self.includes: list[str] = []
        self.enclosing: list[Reference] = []
        self.importing: list[str] = []  # while a file is imported, it declares nothing
        self.modules = {name.partition(".")[0] for name in dunders.states}

    def declare(self, module: str, function: str, id_: str | Extension, /, **arguments: Any) -> Reference:
        table, state_id = (self.extensions, id_.state_id) if isinstance(id_, Extension) else (self.states, id_)
        for kind in filter(REQUISITE.fullmatch, list(arguments)):
            given = arguments[kind] if isinstance(arguments[kind], (list, tuple)) else [arguments[kind]]
            arguments[kind] = [item() if isinstance(item, Reference) else item for item in given]
        for outer in self.enclosing:
            arguments[outer.requisite] = [*arguments.get(outer.requisite, ()), outer()]
        if not self.importing:
            declarations = table.setdefault(state_id, {})
            if f"{module}.{function}" in declarations:
                raise SaltException(f"the ID '{state_id}' declares {module}.{function} twice")
            declarations[f"{module}.{function}"] = [{name: arguments[name]} for name in sorted(arguments)]
        return Reference(self, module, state_id)

    def include(self, *names: str) -> None:
        if not self.importing:
            self.includes.extend(names)

    def new_scope(self, path: str) -> dict[str, Any]:
        scope = loader.shared_globals()
        scope.update(__name__="template", __file__=path, __env__=self.saltenv, __sls__=self.sls)
        for module in self.modules:
            scope["".join(word.capitalize() for word in module.split("_"))] = StateModule(self, module)
        for subject in ("pillar", "grains", "mine", "config"):
            scope[subject] = dunders.functions.get(subject + ".get")
        scope.update(salt=dunders.functions, include=self.include, extend=Extension, Map=Map)
        return scope

    def run(self, path: str, text: str) -> dict[str, Any]:
        """Return the globals that a file leaves. Its imports from the tree come first, wherever they stand."""
        scope, lines = self.new_scope(path), text.split("\n")
        for number, line in enumerate(lines):
            if found := SALT_IMPORT.match(line.partition(" #")[0]):
                scope.update(self.take(found["whole"] or found["url"], found["names"]))
                lines[number] = ""
        exec(compile("\n".join(lines), path, "exec", dont_inherit=True), scope)
        return scope

    def take(self, url: str, names: str | None) -> dict[str, Any]:
        """Return what an import binds: the names that it lists, or else the file as a whole."""
        theirs = self.load(url)
        if names is None:
            return {os.path.splitext(os.path.basename(url))[0]: SimpleNamespace(**theirs)}
        taken = {}
        for entry in names.split(","):
            name, _, alias = (word.strip() for word in entry.partition(" as "))
            if name not in theirs:
                raise SaltException(f"'{name}' is not defined in {url}")
            taken[alias or name] = theirs[name]
        return taken

    def load(self, url: str) -> dict[str, Any]:
        if url in self.importing:
            raise SaltException(f"{url} imports itself")
        path = dunders.functions["cp.cache_file"](url, self.saltenv)
        if not path:
            raise SaltException(f"{url} is not found in saltenv '{self.saltenv}'")
        self.importing.append(url)
        with open(path, encoding="utf-8-sig") as file:
            scope = self.run(path, file.read())
        self.importing.pop()
        return scope


def render_objects(path: str, text: str, saltenv: str, sls: str) -> Mapping[str, Any]:
    document = Document(saltenv, sls)
    document.run(path, text)
    parts = {"include": document.includes, "extend": document.extensions}
    return {**document.states, **{key: part for key, part in parts.items() if part}}
