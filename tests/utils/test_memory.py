"""Memory limits, from mock /proc and /sys trees laid out as in Linux's cgroup documentation."""

from types import SimpleNamespace

import psutil
import pytest

from sizeup.utils import memory


@pytest.fixture
def write_files(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_PROCESS_DIRECTORY", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=900, available=800))

    def write_contents(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n".replace("ROOT", str(tmp_path)))

    return write_contents


def get_limit_and_available():
    return memory.get_memory_limit(), memory.get_available_memory()


def test_machine_memory_applies_without_cgroups(write_files):
    assert get_limit_and_available() == (900, 800)


def test_version_2_uses_limit_of_ancestor(write_files):
    write_files(
        {
            "cgroup": "0::/pod/job",
            "mountinfo": "46 36 0:42 / ROOT/fs rw,relatime shared:9 - cgroup2 cgroup2 rw",
            "fs/pod/job/memory.max": "max",
            "fs/pod/memory.max": 500,
            "fs/pod/memory.current": 300,
            "fs/pod/memory.stat": "anon 200\ninactive_file 100",
        }
    )
    assert get_limit_and_available() == (500, 300)


def test_version_1_in_container_that_mounts_its_own_cgroup(write_files):
    write_files(
        {
            "cgroup": "4:memory:/docker/abc/job\n1:cpu:/\n0::/",
            "mountinfo": "40 36 0:36 /docker/abc ROOT/fs rw - cgroup cgroup rw,memory",
            "fs/memory.limit_in_bytes": 9223372036854771712,
            "fs/job/memory.limit_in_bytes": 400,
            "fs/job/memory.usage_in_bytes": 390,
            "fs/job/memory.stat": "inactive_file 5\ntotal_inactive_file 40",
        }
    )
    assert get_limit_and_available() == (400, 50)
