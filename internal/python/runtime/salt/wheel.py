"""The client that calls wheel functions."""

from __future__ import annotations

from typing import Any

from salt.runner import RunnerClient


class WheelClient(RunnerClient):
    verb = "wheel"

    def call_func(self, fun: str, **kwargs: Any) -> Any:
        return self.cmd(fun, kwarg=kwargs)


Wheel = WheelClient
