import os

import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils import resources
from trees import GIB, MIB, SWAPS_HEADING, lay, meminfo, mount

MACHINE = {
    "/proc/meminfo": meminfo(8 * GIB, 6 * GIB),
    "/proc/swaps": SWAPS_HEADING + "/my\\040swap file\t4194304\t0\t-2\n/dev/zram0   partition\t524288\t8\t5\n",
}
# As in a container: the mount is the cgroup itself, and the path in /proc/self/cgroup does not exist.
VERSION_1 = {
    "/proc/self/cgroup": "4:memory:/pod/a\n3:cpu,cpuacct:/pod/a\n0::/\n",
    "/proc/self/mountinfo": mount("/cg/memory", "cgroup", "/pod/a", "rw,memory")
    + mount("/cg/cpu", "cgroup", "/pod/a", "rw,cpu,cpuacct")
    + mount("/cg/unified", "cgroup2"),
    "/cg/memory/memory.limit_in_bytes": f"{2 * GIB}\n",
    "/cg/memory/memory.memsw.limit_in_bytes": f"{3 * GIB}\n",
    "/cg/memory/memory.stat": f"active_anon 1\ntotal_active_anon {400 * MIB}\ntotal_inactive_anon {112 * MIB}\n"
    f"total_active_file {GIB}\n",
    "/cg/cpu/cpu.cfs_quota_us": "250000\n",
    "/cg/cpu/cpu.cfs_period_us": "100000\n",
}
# The outer cgroup has the higher limit and yet the least room.
VERSION_2 = {
    "/proc/self/cgroup": "0::/outer/inner\n",
    "/proc/self/mountinfo": mount("/cg", "cgroup2"),
    "/cg/outer/memory.max": f"{4 * GIB}\n",
    "/cg/outer/memory.stat": f"anon {GIB}\nactive_anon {GIB}\ninactive_anon {2 * GIB}\ninactive_file {GIB}\n",
    "/cg/outer/memory.swap.max": "0\n",
    "/cg/outer/cpu.max": "200000 100000\n",
    "/cg/outer/inner/memory.max": f"{2 * GIB}\n",
    "/cg/outer/inner/memory.high": "max\n",
    "/cg/outer/inner/memory.stat": f"active_anon {MIB}\n",
    "/cg/outer/inner/cpu.max": "max 100000\n",
}
UNLIMITED = {
    **VERSION_1,
    "/cg/memory/memory.limit_in_bytes": "9223372036854771712\n",
    "/cg/memory/memory.memsw.limit_in_bytes": "9223372036854771712\n",
    "/cg/cpu/cpu.cfs_quota_us": "-1\n",
}
CAPPED_FROM_ABOVE = {**UNLIMITED, "/cg/memory/memory.stat": f"hierarchical_memory_limit {GIB}\n"}


@pytest.mark.parametrize(
    ("cgroups", "cores", "total", "available", "swap"),
    [
        ({}, 6, 8 * GIB, 6 * GIB, 4 * GIB),
        (UNLIMITED, 6, 8 * GIB, 6 * GIB, 4 * GIB),
        (CAPPED_FROM_ABOVE, 6, GIB, GIB, 4 * GIB),
        (VERSION_1, 3, 2 * GIB, 1536 * MIB, GIB),
        (VERSION_2, 2, 2 * GIB, GIB, 0),
    ],
)
def test_limits(tmp_path, monkeypatch, cgroups, cores, total, available, swap):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)))
    system = lay(tmp_path, {**MACHINE, **cgroups})
    assert resources.cores(system) == cores
    assert resources.total_memory(system) == total
    assert resources.MemoryGauge(system).available() == available
    assert (resources.disk_swap(system), resources.zram_swap(system)) == (swap, 512 * MIB)


def test_the_gauge_follows_the_machine(tmp_path):
    gauge = resources.MemoryGauge(lay(tmp_path, {**MACHINE, **VERSION_1}))
    lay(tmp_path, {"/proc/meminfo": meminfo(8 * GIB, 100 * MIB)})
    assert gauge.available() == 100 * MIB
    lay(tmp_path, {"/cg/memory/memory.stat": f"total_active_anon {3 * GIB}\n"})
    assert gauge.available() == 0


def test_this_machine():
    assert 0 < resources.MemoryGauge().available() <= resources.total_memory()
