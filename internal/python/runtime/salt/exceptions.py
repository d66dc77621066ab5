"""The errors that plug-ins raise and catch."""

from __future__ import annotations

from typing import Any


class SaltException(Exception):
    strerror: str | None

    def __init__(self, message: Any = "", info: Any = None) -> None:
        super().__init__(f"{message} Additional info follows: {info}" if info else message)
        self.message = self.strerror = self.error = str(message)
        self.info = info


class AuthenticationError(SaltException): ...


class AuthorizationError(SaltException): ...


class CommandExecutionError(SaltException): ...


class CommandNotFoundError(SaltException): ...


class EauthAuthenticationError(SaltException): ...


class FileLockError(SaltException): ...


class InvalidKeyError(SaltException): ...


class LoaderError(SaltException): ...


class MinionError(SaltException): ...


class PublishError(SaltException): ...


class SaltCacheError(SaltException): ...


class SaltClientError(SaltException): ...


class SaltClientTimeout(SaltException): ...


class SaltCloudException(SaltException): ...


class SaltConfigurationError(SaltException): ...


class SaltDaemonNotRunning(SaltException): ...


class SaltDeserializationError(SaltException): ...


class SaltMasterError(SaltException): ...


class SaltRenderError(SaltException): ...


class SaltReqTimeoutError(SaltException): ...


class SaltRunnerError(SaltException): ...


class SaltWheelError(SaltException): ...


class TemplateError(SaltException): ...


class TimedProcTimeoutError(SaltException): ...


class TimeoutError(SaltException): ...


class SaltInvocationError(SaltException, TypeError): ...


class ArgumentValueError(CommandExecutionError): ...


class CheckError(CommandExecutionError): ...


class InvalidConfigError(CommandExecutionError): ...


class InvalidEntityError(CommandExecutionError): ...


class SaltCloudConfigError(SaltCloudException): ...


class SaltCloudNotFound(SaltCloudException): ...


class SaltCloudSystemExit(SaltCloudException): ...


class SaltSystemExit(SystemExit): ...


def get_error_message(error: BaseException) -> Any:
    return error.args[0] if error.args else ""
