"""Data as bytes, in a form that only this module reads."""

from __future__ import annotations

import json
from typing import Any

from brine.channel import decode, encode


def dumps(msg: Any, use_bin_type: bool = True) -> bytes:
    return json.dumps(encode(msg)).encode()


def loads(msg: bytes, **_: object) -> Any:
    return json.loads(msg, object_hook=decode)
