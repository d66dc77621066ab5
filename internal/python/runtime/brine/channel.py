"""The link to Brine: one line of JSON for each message. Requests nest, in both directions."""

from __future__ import annotations

import base64
import json
import os
import threading
from collections.abc import Iterable, Mapping
from typing import IO, Any, Callable

from salt.exceptions import CommandExecutionError, SaltInvocationError

# Keys that mark what JSON has no form for.
BYTES, PAIRS = "\0bytes", "\0pairs"


# A failure of Brine's is a CommandExecutionError, and also what Salt's function would have raised for that cause.
class BadArguments(CommandExecutionError, SaltInvocationError, TypeError): ...


class MissingFile(CommandExecutionError, FileNotFoundError): ...


class NotPermitted(CommandExecutionError, PermissionError): ...


FAILURES = {"arguments": BadArguments, "missing": MissingFile, "permission": NotPermitted}


def encode(data: Any) -> Any:
    if data is None or isinstance(data, (str, int, float)):
        return data
    if isinstance(data, (bytes, bytearray)):
        return {BYTES: base64.b64encode(data).decode()}
    if isinstance(data, Mapping):
        if all(isinstance(key, str) for key in data):
            return {key: encode(item) for key, item in data.items()}
        return {PAIRS: [[encode(key), encode(item)] for key, item in data.items()]}
    if isinstance(data, Iterable) and not hasattr(data, "network_address"):  # a network would list its hosts
        return [encode(item) for item in data]
    return str(data)


def decode(mapping: dict[str, Any]) -> Any:
    if BYTES in mapping:
        return base64.b64decode(mapping[BYTES])
    if PAIRS in mapping:
        return {tuple(key) if isinstance(key, list) else key: item for key, item in mapping[PAIRS]}
    return mapping


class Channel:
    requests: IO[bytes]
    answers: IO[bytes]
    serve: Callable[[str, list[Any]], list[Any]]

    def __init__(self) -> None:
        self.decoder = json.JSONDecoder(object_hook=decode)
        self.asking = threading.RLock()  # a plug-in's threads take turns

    def send(self, message: list[Any]) -> None:
        self.answers.write(json.dumps(message).encode() + b"\n")
        self.answers.flush()

    def wait(self) -> Any:
        """Serve Brine's requests until it answers ours."""
        while line := self.requests.readline():
            verb, *rest = self.decoder.decode(line.decode(errors="surrogateescape"))
            if verb == "return":
                return rest[0]
            if verb == "raise":
                raise FAILURES.get(rest[1], CommandExecutionError)(rest[0])
            self.send(self.serve(verb, rest))
        os._exit(0)  # Brine has gone, and a plug-in's threads must not keep us

    def ask(self, verb: str, *arguments: Any) -> Any:
        with self.asking:
            self.send([verb, *encode(arguments)])
            return self.wait()


brine = Channel()
