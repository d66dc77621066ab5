"""Banks of values, kept as files under the cache folder."""

from __future__ import annotations

import os
import time
from typing import Any

from salt import payload
from salt.exceptions import SaltCacheError
from salt.utils.atomicfile import atomic_open
from salt.utils.files import rm_rf


class Cache:
    def __init__(self, opts: Any, cachedir: str | None = None, **_: object) -> None:
        self.opts, self.cachedir = opts, os.path.normpath(cachedir or opts["cachedir"])

    def _path(self, bank: str, key: str | None = None) -> str:
        path = os.path.normpath(os.path.join(self.cachedir, bank, "" if key is None else f"{key}.json"))
        if not path.startswith(self.cachedir + os.sep):
            raise SaltCacheError(f"The bank {bank} is not inside the cache")
        return path

    def store(self, bank: str, key: str, data: Any) -> None:
        os.makedirs(self._path(bank), exist_ok=True)
        with atomic_open(self._path(bank, key), "wb") as file:
            file.write(payload.dumps(data))

    def fetch(self, bank: str, key: str) -> Any:
        if not self.contains(bank, key):
            return {}
        with open(self._path(bank, key), "rb") as file:
            return payload.loads(file.read())

    def contains(self, bank: str, key: str | None = None) -> bool:
        return os.path.exists(self._path(bank, key))

    def updated(self, bank: str, key: str) -> int | None:
        return int(os.path.getmtime(self._path(bank, key))) if self.contains(bank, key) else None

    def flush(self, bank: str, key: str | None = None) -> bool:
        if existed := self.contains(bank, key):
            rm_rf(self._path(bank, key))
        return existed

    def cache(self, bank: str, key: str, fun: Any, loop_fun: Any = None, **kwargs: Any) -> Any:
        age = time.time() - (self.updated(bank, key) or 0)
        data = self.fetch(bank, key) if age <= kwargs.get("expire", 86400) else None
        if not data:
            data = [loop_fun(item) for item in fun(**kwargs)] if loop_fun else fun(**kwargs)
            self.store(bank, key, data)
        return data

    def list(self, bank: str) -> Any:
        names = os.listdir(self._path(bank)) if self.contains(bank) else []
        return [name[: -len(".json")] if name.endswith(".json") else name for name in names]


factory = Cache
