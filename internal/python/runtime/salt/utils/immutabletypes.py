"""Data that is not to be changed."""

from __future__ import annotations

import copy

ImmutableDict = dict
ImmutableList = list
ImmutableSet = frozenset
freeze = copy.deepcopy
