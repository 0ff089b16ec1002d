"""The time and memory limits of one job."""

from dataclasses import dataclass

DEFAULT_TIME_LIMIT = 3600
"""The default time limit of one job, in seconds."""

OVER_LIMIT = "over the limit"
"""The prefix of the failure reason of a job that exceeded a limit."""


@dataclass(frozen=True)
class ResourceLimits:
    """The limits of one job. `megabytes` covers its process and all descendant processes.

    The failure reasons are constants of knowledge base format 1, not messages: they are stored in
    `runs.failure` and compared in full to detect a changed limit. Do not reword them.
    """

    seconds: float
    megabytes: float

    @property
    def time_failure_reason(self) -> str:
        return f"{OVER_LIMIT} of {self.seconds:g} seconds"

    @property
    def memory_failure_reason(self) -> str:
        return f"{OVER_LIMIT} of {self.megabytes:g} MB"

    def has_changed_since(self, failure_reason: str) -> bool:
        """Return whether a stored failure was caused by a limit that differs from these."""
        current_reasons = (self.time_failure_reason, self.memory_failure_reason)
        return failure_reason.startswith(OVER_LIMIT) and failure_reason not in current_reasons
