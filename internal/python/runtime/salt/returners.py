"""A returner's settings."""

from __future__ import annotations

from typing import Any

from brine.dunders import functions, opts


def _option(key: str) -> Any:
    return functions["config.option"](key) if "config.option" in functions else opts.get(key)


def get_returner_options(virtualname: str = "", ret: Any = None, attrs: Any = None, **kwargs: Any) -> dict[str, Any]:
    """The job's own options win, then a profile's, then the alternative settings, the usual ones and the defaults."""
    ret, defaults = ret or {}, kwargs.get("defaults") or {}
    sections = [f"{ret['ret_config']}.{virtualname}", virtualname] if ret.get("ret_config") else [virtualname]
    options = {}
    for name, key in (attrs or {}).items():
        settings = ((_option(section) or {}).get(key) or _option(f"{section}.{key}") for section in sections)
        found = next(filter(None, settings), None)
        if found or name in defaults:
            options[name] = found or defaults[name]
    profile = options.get(kwargs.get("profile_attr"))
    if credentials := profile and _option(profile):
        options.update({name: credentials.get(f"{virtualname}.{key}") for name, key in kwargs["profile_attrs"].items()})
    return {**options, **ret.get("ret_kwargs", {})}
