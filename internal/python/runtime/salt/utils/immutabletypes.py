"""Data that is not to be changed."""

from __future__ import annotations

import copy

ImmutableDict, ImmutableList, ImmutableSet, freeze = dict, list, frozenset, copy.deepcopy
