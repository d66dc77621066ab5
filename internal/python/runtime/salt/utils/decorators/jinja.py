"""Marks of the functions that templates may use. Brine finds them in the plug-in's text."""

from __future__ import annotations

from typing import Any, Callable


def jinja_filter(name: str | None = None) -> Callable[[Any], Any]:
    return lambda function: function


jinja_test = jinja_global = JinjaFilter = JinjaTest = JinjaGlobal = jinja_filter
