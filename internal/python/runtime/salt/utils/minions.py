"""What a master knows of its minions."""

from __future__ import annotations

from typing import Any

from brine.channel import brine


def _cached(kind: str, target: Any, target_type: str) -> Any:
    return brine.ask("runner", f"cache.{kind}", (), {"tgt": target, "tgt_type": target_type}, True)["return"]


def get_minion_data(minion: str, opts: object = None) -> tuple[str, Any, Any]:
    return minion, _cached("grains", [minion], "list").get(minion), _cached("pillar", [minion], "list").get(minion)


class CkMinions:
    def __init__(self, opts: object = None) -> None:
        self.opts = opts

    def check_minions(self, expr: Any, tgt_type: str = "glob", **_: object) -> dict[str, list[str]]:
        return {"minions": list(_cached("grains", expr, tgt_type)), "missing": []}

    def connected_ids(self) -> set[str]:
        return set(brine.ask("runner", "manage.present", (), {}, True)["return"])
