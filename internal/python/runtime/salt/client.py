"""Clients that send jobs to minions, or call a minion's functions. They work on a master's machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from brine import dunders
from brine.channel import brine

# The keywords of a job, beside its target, function and arguments.
_JOB_KEYWORDS = ("timeout", "tgt_type", "expr_form", "ret", "ret_config", "ret_kwargs", "kwarg", "batch", "batch_wait", "subset")
_RESULT_KEYWORDS = ("full_return", "expect_minions", "asynchronous")


def _run(runner: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    return brine.ask("runner", runner, args, kwargs, True)["return"]


class _Client:
    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.destroy()

    def destroy(self) -> None:
        """There is no connection to close."""


class LocalClient(_Client):
    """It reaches the master of the process that it runs in, whatever settings it is given."""

    def __init__(self, *_: object, **__: object) -> None:
        self.opts = dunders.opts

    def cmd(
        self, tgt: Any, fun: str, arg: Sequence[Any] = (), timeout: int | None = None, tgt_type: str = "glob", **kwargs: Any
    ) -> Any:
        known = {key: item for key, item in kwargs.items() if key in _JOB_KEYWORDS + _RESULT_KEYWORDS}
        return _run("salt.execute", (tgt, fun, arg), {"timeout": timeout, "tgt_type": known.pop("expr_form", tgt_type), **known})

    def cmd_full_return(self, *args: Any, **kwargs: Any) -> Any:
        return self.cmd(*args, **{**kwargs, "full_return": True})

    def cmd_iter(self, *args: Any, **kwargs: Any) -> Iterator[dict[str, Any]]:
        return ({minion: answer} for minion, answer in self.cmd_full_return(*args, **kwargs).items())

    cmd_iter_no_block = cmd_cli = cmd_iter

    def cmd_batch(self, *args: Any, batch: str = "10%", **kwargs: Any) -> Iterator[dict[str, Any]]:
        return ({minion: answer} for minion, answer in self.cmd(*args, batch=batch, **kwargs).items())

    def cmd_subset(self, *args: Any, subset: int = 3, **kwargs: Any) -> Any:
        return self.cmd(*args, subset=subset, **kwargs)

    def run_job(self, tgt: Any, fun: str, arg: Sequence[Any] = (), tgt_type: str = "glob", **kwargs: Any) -> Any:
        return self.cmd(tgt, fun, arg, tgt_type=tgt_type, asynchronous=True, **kwargs)

    def cmd_async(self, *args: Any, **kwargs: Any) -> Any:
        return self.run_job(*args, **kwargs).get("jid", 0)

    def get_cache_returns(self, jid: str) -> dict[str, Any]:
        return {minion: {"ret": answer} for minion, answer in _run("jobs.lookup_jid", (jid,), {}).items()}


def get_local_client(*_: object, **__: object) -> LocalClient:
    return LocalClient()


class Caller(_Client):
    """It calls a minion's function on this machine."""

    def __init__(self, *_: object, **__: object) -> None:
        self.opts = dunders.opts

    def cmd(self, fun: str, *args: Any, **kwargs: Any) -> Any:
        if "salt.cmd" in dunders.functions:  # in a runner
            return _run("salt.cmd", (fun, *args), kwargs)
        return dunders.functions[fun](*args, **kwargs)

    function = cmd
