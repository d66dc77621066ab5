"""The client that calls runners."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from brine.channel import brine


class RunnerClient:
    """It uses the settings of the master on this machine, whatever it is given."""

    verb = "runner"

    def __init__(self, opts: Mapping[str, Any] | None = None, **_: object) -> None:
        self.opts = opts

    def cmd(
        self,
        fun: str,
        arg: Sequence[Any] | None = None,
        pub_data: object = None,
        kwarg: Mapping[str, Any] | None = None,
        print_event: bool = True,
        full_return: bool = False,
    ) -> Any:
        result = brine.ask(self.verb, fun, arg or (), kwarg or {})
        return {"fun": f"{self.verb}.{fun}", **result} if full_return else result["return"]

    def low(self, fun: str, low: Mapping[str, Any], print_event: bool = True, full_return: bool = False) -> Any:
        keywords = {key: item for key, item in low.items() if key not in ("fun", "arg", "kwarg", "client")}
        return self.cmd(fun, low.get("arg"), kwarg=low.get("kwarg", keywords), full_return=full_return)


Runner = RunnerClient
