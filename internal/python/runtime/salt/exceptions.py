"""The errors that plug-ins raise and catch."""

from __future__ import annotations

from typing import Any


class SaltException(Exception):
    def __init__(self, message: Any = "", info: Any = None) -> None:
        super().__init__(f"{message} Additional info follows: {info}" if info else message)
        self.message = self.strerror = self.error = str(message)
        self.info = info


class CommandExecutionError(SaltException): ...


class CommandNotFoundError(SaltException): ...


class SaltInvocationError(SaltException, TypeError): ...


class ArgumentValueError(CommandExecutionError): ...


class MinionError(SaltException): ...


class SaltRenderError(SaltException): ...


class SaltRunnerError(SaltException): ...


class SaltConfigurationError(SaltException): ...


class SaltCloudConfigError(SaltException): ...


def get_error_message(error: BaseException) -> Any:
    return error.args[0] if error.args else ""
