"""What Brine can ask of the host."""

from __future__ import annotations

import builtins
import functools
import inspect
import logging
import sys
import traceback
from typing import IO, Any, Callable

from brine import dunders, loader
from brine.channel import brine, encode
from salt.exceptions import SaltException, SaltInvocationError


def set_up(utility_folders: list[str], import_folders: list[str], log_level: int, of_job: dict[str, Any]) -> None:
    loader.utility_folders.extend(utility_folders)
    sys.path.extend(folder for folder in import_folders if folder not in sys.path)
    dunders.of_job.update(of_job)
    logging.root.setLevel(log_level)


def describe(path: str) -> dict[str, Any]:
    name, declined = loader.virtual_name(path)
    functions = loader.public_functions(loader.load(path))
    return {"name": name, "declined": declined, "docs": {key: function.__doc__ for key, function in functions.items()}}


signature = functools.lru_cache(maxsize=None)(inspect.signature)


def takes_any_keyword(function: Callable[..., Any]) -> bool:
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature(function).parameters.values())


def invoke(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    try:
        return function(*args, **kwargs)
    except TypeError:
        try:
            signature(function).bind(*args, **kwargs)
        except TypeError as error:
            raise SaltInvocationError(f"Passed invalid arguments: {error}") from None
        raise


def call(path: str, name: str, args: list[Any], kwargs: dict[str, Any], offered: dict[str, Any] | None = None) -> Any:
    """Of the offered keywords, a function gets those that it names, and with **kwargs those that describe the job."""
    module = loader.load(path)
    function = loader.public_functions(module).get(name) or getattr(module, name)
    for key, item in (offered or {}).items():
        if key in list(signature(function).parameters)[len(args) :] or (key.startswith("__pub_") and takes_any_keyword(function)):
            kwargs.setdefault(key, item)
    outer, dunders.context["retcode"] = dunders.context.get("retcode"), 0
    try:
        return invoke(function, args, kwargs)
    finally:
        if dunders.context.get("retcode"):
            brine.send(["retcode", encode(dunders.context["retcode"])])
        dunders.context["retcode"] = outer


def run_state(path: str, name: str, own: dict[str, Any], low: dict[str, Any]) -> Any:
    """Pass a state's own arguments, and those of the engine's that it has room for."""
    module = loader.load(path)
    function = loader.public_functions(module)[name]
    parameters, takes_any = signature(function).parameters, takes_any_keyword(function)
    offered = {key: item for key, item in low.items() if takes_any or key in parameters}
    vars(module).update(__low__=low, __env__=low.get("__env__", "base"))
    return invoke(function, [], {**offered, **own})


def compute_grains(path: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if not loader.virtual_name(path)[1]:
        for function in loader.public_functions(loader.load(path)).values():
            wanted = inspect.signature(function).parameters
            result = function(**{key: item for key, item in (("grains", dunders.grains), ("proxy", None)) if key in wanted})
            found.update(result if isinstance(result, dict) else {})
    return found


def render(name: str, text: str, saltenv: str, sls: str, context: dict[str, Any]) -> Any:
    scope = {**loader.shared_globals(), "__name__": "template", "__file__": name, "__env__": saltenv, "__sls__": sls}
    variables = {"salt": dunders.functions, "opts": dunders.opts, "grains": dunders.grains, "pillar": dunders.pillar}
    context = {**variables, "saltenv": saltenv, "sls": sls, **context}
    scope.update(context, context=context)
    exec(compile(text, name, "exec", dont_inherit=True), scope)
    if "run" not in scope:
        raise SaltException(f"{name} defines no run()")
    return scope["run"]()


VERBS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (set_up, describe, call, run_state, compute_grains, render)
}


def explain(error: BaseException) -> str:
    text = str(error) if isinstance(error, SaltException) else f"{type(error).__name__}: {error}"
    if isinstance(error, ModuleNotFoundError) and str(error.name).startswith("salt."):
        text = f"Brine does not provide {error.name}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    own = [frame for frame in frames if not frame.filename.startswith(sys.base_prefix + "/lib")] or frames
    return f"{text} ({own[-1].filename}, line {own[-1].lineno})" if own else text


def serve(verb: str, arguments: list[Any]) -> list[Any]:
    """Answer one request. It sees its own settings, grains and pillar, as it may come from another state run."""
    outer = [(data, data.known, data.is_whole) for data in (dunders.opts, dunders.grains, dunders.pillar)]
    for data, _, _ in outer:
        data.known, data.is_whole = {}, False
    try:
        return ["return", encode(VERBS[verb](*arguments))]
    except (Exception, SystemExit) as error:
        return ["raise", explain(error)]
    finally:
        for data, known, is_whole in outer:
            data.known, data.is_whole = known, is_whole


class Log(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        brine.send(["log", record.levelno, self.format(record)])


def main(requests: IO[bytes], answers: IO[bytes]) -> None:
    brine.requests, brine.answers, brine.serve = requests, answers, serve
    sys.meta_path.insert(0, loader.BuiltInModules())
    logging.root.addHandler(Log())
    vars(builtins)["__salt_system_encoding__"] = "utf-8"
    for name in ("trace", "garbage", "profile"):  # levels that Salt adds
        setattr(logging.Logger, name, logging.Logger.debug)
    brine.wait()
