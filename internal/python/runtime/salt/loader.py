"""Tables of functions. They are the node's own, whatever settings they are asked for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from brine.dunders import functions
from brine.dunders import grains as node_grains
from brine.loader import shared_globals


def minion_mods(*_: object, **__: object) -> Mapping[str, Callable[..., Any]]:
    return functions


def matchers(opts: Mapping[str, Any]) -> dict[str, Callable[..., Any]]:
    def matcher(kind: str) -> Callable[..., Any]:
        options = {"minion_id": opts.get("id")} if kind in ("compound", "glob", "list", "pcre") else {}
        return lambda tgt: functions[f"match.{kind}"](tgt, **options)

    kinds = ("compound", "glob", "grain", "grain_pcre", "ipcidr", "list", "pcre", "pillar", "pillar_pcre")
    return {f"{kind}_match.match": matcher(kind) for kind in kinds}


def utils(*_: object, **__: object) -> Any:
    return shared_globals()["__utils__"]


def grains(*_: object, **__: object) -> dict[Any, Any]:
    return node_grains.copy()
