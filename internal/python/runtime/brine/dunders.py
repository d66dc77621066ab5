"""The globals that Salt gives a plug-in."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping, MutableMapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Callable

from brine.channel import brine

if TYPE_CHECKING:
    Data = MutableMapping[Any, Any]
    Table = Mapping[str, Callable[..., Any]]
else:  # Python 3.8 cannot subscript them
    Data, Table = MutableMapping, Mapping


class Fetched(Data):
    """The settings, grains or pillar. Only what is read crosses over, and a change lasts for one call."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.known: dict[Any, Any] = {}
        self.is_whole = False

    def value(self) -> dict[Any, Any]:
        if not self.is_whole:
            self.known = {**brine.ask("whole", self.name), **self.known}
            self.is_whole = True
        return self.known

    def __getitem__(self, key: Any) -> Any:
        if key not in self.known and not self.is_whole:
            self.known.update(brine.ask("item", self.name, key))
        return self.known[key]

    def __setitem__(self, key: Any, item: Any) -> None:
        self.known[key] = item

    def __delitem__(self, key: Any) -> None:
        del self.value()[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.value())

    def __len__(self) -> int:
        return len(self.value())

    def __repr__(self) -> str:
        return repr(self.value())

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.value(),)

    def copy(self) -> dict[Any, Any]:
        return self.value().copy()


class Functions(Table):
    """Brine's functions or states, and those of other plug-ins."""

    load: Callable[[str, str], Callable[..., Any]]  # from a file's path and a function's name

    def __init__(self, verb: str) -> None:
        self.verb = verb

    def __getitem__(self, name: str) -> Callable[..., Any]:
        found = brine.ask("has", self.verb, name)
        if not found:
            raise KeyError(name)
        if isinstance(found, str):  # another plug-in's, whose objects and exceptions must arrive as they are
            return self.load(found, name.partition(".")[2])
        return lambda *args, **kwargs: brine.ask(self.verb, name, args, kwargs)

    def __getattr__(self, module: str) -> SimpleNamespace:
        """As in salt.cmd.run(...)."""
        prefix = module + "."
        found = {} if module.startswith("_") else {name[len(prefix) :]: self[name] for name in self if name.startswith(prefix)}
        if not found:
            raise AttributeError(module)
        return SimpleNamespace(**found)

    def __iter__(self) -> Iterator[str]:
        return iter(brine.ask("names", self.verb))

    def __len__(self) -> int:
        return len(brine.ask("names", self.verb))


class Utilities:
    """The functions of the tree's _utils, and then of salt.utils."""

    def __init__(self, own: Callable[[str], dict[str, Callable[..., Any]]]) -> None:
        self.own = own

    def __getitem__(self, name: str) -> Any:
        module, _, function = name.partition(".")
        try:
            return self.own(module).get(name) or getattr(importlib.import_module(f"salt.utils.{module}"), function)
        except (ImportError, AttributeError):
            raise KeyError(name) from None

    def __contains__(self, name: str) -> bool:
        try:
            return self[name] is not None
        except KeyError:
            return False


class JobEvents:
    """A runner's __jid_event__."""

    def fire_event(self, data: Any, tag: str) -> None:
        brine.ask("event", tag, data)


opts = Fetched("opts")
grains = Fetched("grains")
pillar = Fetched("pillar")
functions = Functions("call")
built_in = Functions("built_in")
states = Functions("state")
context: dict[Any, Any] = {"retcode": 0}
of_job: dict[str, Any] = {"__jid_event__": JobEvents(), "__proxy__": {}}
