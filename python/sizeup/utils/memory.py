"""The memory that this process may use: the machine's, or less under a Linux control group."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import psutil

_PROCESS_DIRECTORY = Path("/proc/self")


@dataclass(frozen=True)
class _ControllerFiles:
    """The names that one version of the cgroup memory controller uses."""

    limit: str
    usage: str
    reclaimable_key: str


_FILES_BY_FILESYSTEM = {
    "cgroup": _ControllerFiles(
        "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
    ),
    "cgroup2": _ControllerFiles("memory.max", "memory.current", "inactive_file"),
}


def get_memory_limit() -> int:
    """Return the lowest of the physical memory and the limits of enclosing cgroups, in bytes."""
    limits = [limit for limit, _, _ in _find_limited_cgroups()]
    return min([int(psutil.virtual_memory().total), *limits])


def get_available_memory() -> int:
    """Return the bytes that can be allocated now without swapping or exceeding a cgroup's limit."""
    available = int(psutil.virtual_memory().available)
    for limit, directory, files in _find_limited_cgroups():
        available = min(available, limit - _read_usage(directory, files))
    return max(available, 0)


def _find_limited_cgroups() -> Iterator[tuple[int, Path, _ControllerFiles]]:
    """Yield each visible cgroup with a limit. An ancestor's limit applies to its descendants."""
    memberships = _read_memberships()
    for line in _read_text(_PROCESS_DIRECTORY / "mountinfo").splitlines():
        mount_fields, _, filesystem_fields = line.partition(" - ")
        filesystem = filesystem_fields.partition(" ")[0]
        if filesystem not in memberships:
            continue
        files = _FILES_BY_FILESYSTEM[filesystem]
        mount_root, mount_point = mount_fields.split()[3:5]
        # A container may mount its own cgroup as the root of the hierarchy.
        if not memberships[filesystem].is_relative_to(mount_root):
            continue
        relative_path = memberships[filesystem].relative_to(mount_root)
        for ancestor in (relative_path, *relative_path.parents):
            directory = Path(mount_point, ancestor)
            limit = _read_text(directory / files.limit)
            if limit.isdecimal():  # Version 2 writes "max" for no limit.
                yield int(limit), directory, files


def _read_memberships() -> dict[str, PurePosixPath]:
    """Return this process's memory cgroup by filesystem type."""
    memberships = {}
    for line in _read_text(_PROCESS_DIRECTORY / "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            memberships["cgroup2"] = PurePosixPath(path)
        elif "memory" in controllers.split(","):
            memberships["cgroup"] = PurePosixPath(path)
    return memberships


def _read_usage(directory: Path, files: _ControllerFiles) -> int:
    """Return a cgroup's usage without the page cache that the kernel evicts first."""
    usage = int(_read_text(directory / files.usage) or 0)
    statistics = dict(line.split() for line in _read_text(directory / "memory.stat").splitlines())
    return max(usage - int(statistics.get(files.reclaimable_key, 0)), 0)


def _read_text(path: Path) -> str:
    """Return "" for a file that this platform or cgroup lacks."""
    try:
        return path.read_text("utf-8", errors="surrogateescape").strip()
    except OSError:
        return ""
