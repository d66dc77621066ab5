"""Dicts keep their order."""

from __future__ import annotations

from collections import OrderedDict
from collections import defaultdict as DefaultOrderedDict

__all__ = ["DefaultOrderedDict", "OrderedDict"]
