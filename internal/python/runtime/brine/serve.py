"""What Brine can ask of the host."""

from __future__ import annotations

import builtins
import io
import logging
import signal
import sys
import traceback
from types import FrameType
from typing import IO, Any, Callable

from brine import dunders, loader
from brine.calls import explain, first_line, invoke, place_of, signature, takes_any_keyword
from brine.channel import brine, encode
from brine.pyobjects import render_objects
from brine.states import run_state
from salt.exceptions import SaltException


def set_up(utility_folders: list[str], import_folders: list[str], log_level: int, of_job: dict[str, Any]) -> None:
    loader.utility_folders.extend(utility_folders)
    sys.path.extend(folder for folder in import_folders if folder not in sys.path)
    dunders.of_job.update(of_job)
    logging.root.setLevel(log_level)


def describe(path: str) -> dict[str, Any]:
    name, declined = loader.virtual_name(path)
    module = loader.load(path)
    functions = loader.public_functions(module)
    return {
        "name": name,
        "declined": declined,
        "docs": {key: function.__doc__ for key, function in functions.items()},
        "lines": {key: first_line(function) for key, function in functions.items()},
        "outputters": getattr(module, "__outputter__", {}),
    }


def call(path: str, name: str, args: list[Any], kwargs: dict[str, Any], offered: dict[str, Any] | None = None) -> Any:
    """Of the offered keywords, a function gets those that it names, and with **kwargs those that describe the job."""
    module = loader.load(path)
    function = loader.public_functions(module).get(name) or getattr(module, name)
    for key, item in (offered or {}).items():
        if key in list(signature(function).parameters)[len(args) :] or (key.startswith("__pub_") and takes_any_keyword(function)):
            kwargs.setdefault(key, item)
    outer = dunders.context.get("retcode")
    dunders.context["retcode"] = 0
    try:
        return invoke(function, args, kwargs)
    finally:
        if dunders.context.get("retcode"):
            brine.send(["retcode", encode(dunders.context["retcode"])])
        dunders.context["retcode"] = outer


def compute_grains(path: str) -> dict[str, Any]:
    """Call the functions in the order of their names. One that fails costs only its own grains."""
    found: dict[str, Any] = {}
    if loader.virtual_name(path)[1]:
        return found
    offered = {"grains": dunders.grains, "proxy": None}
    for name, function in sorted(loader.public_functions(loader.load(path)).items()):
        try:
            result = function(**{key: item for key, item in offered.items() if key in signature(function).parameters})
        except Exception as error:
            logging.error("The grains of %s() in %s are missing: %s", name, path, explain(error))
        else:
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


def render_with(path: str, data: Any, saltenv: str, sls: str, keywords: dict[str, Any]) -> Any:
    """Run a renderer of the tree's own. Text goes in, and may come out, as a file."""
    result = loader.load(path).render(io.StringIO(data) if isinstance(data, str) else data, saltenv, sls, **keywords)
    return result.getvalue() if isinstance(result, io.StringIO) else result


VERBS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (set_up, describe, call, run_state, compute_grains, render, render_objects, render_with)
}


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


def tell_place(_: int, frame: FrameType | None) -> None:
    """Brine asks this of a host that it has given up on."""
    brine.send(["place", place_of(traceback.extract_stack(frame))])


def main(requests: IO[bytes], answers: IO[bytes]) -> None:
    brine.requests, brine.answers, brine.serve = requests, answers, serve
    dunders.functions.load = lambda path, name: loader.public_functions(loader.load(path))[name]
    sys.meta_path[:0] = loader.BuiltInModules(), loader.Plugins()
    logging.root.addHandler(Log())
    signal.signal(signal.SIGUSR1, tell_place)
    vars(builtins)["__salt_system_encoding__"] = "utf-8"
    for name in ("trace", "garbage", "profile"):  # levels that Salt adds
        setattr(logging.Logger, name, logging.Logger.debug)
    brine.wait()
