"""Sending events. A plug-in cannot listen for them."""

from __future__ import annotations

from typing import Any

from brine.dunders import functions


def tagify(suffix: Any = "", prefix: str = "", base: str = "salt") -> str:
    parts = [base, prefix, *([suffix] if isinstance(suffix, str) else suffix)]
    return "/".join(str(part) for part in parts if part)


class SaltEvent:
    def __init__(self, *_: object, **__: object) -> None:
        """It reaches the bus of the process that it runs in, whatever settings it is given."""

    def __enter__(self) -> SaltEvent:
        return self

    def __exit__(self, *_: object) -> None:
        self.destroy()

    def destroy(self) -> None:
        """There is no connection to close."""

    def fire_event(self, data: Any, tag: str, timeout: object = None) -> Any:
        return functions["event.fire"](data, tag) if "event.fire" in functions else functions["event.send"](tag, data)

    def fire_master(self, data: Any, tag: str, timeout: object = None) -> Any:
        return functions["event.fire_master"](data, tag)


get_event = get_master_event = MasterEvent = MinionEvent = SaltEvent
