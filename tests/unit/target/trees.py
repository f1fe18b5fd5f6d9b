"""Lays out small root file systems."""

from ansible_collections.jetforge.jetson.plugins.module_utils.rootfs import Root

MIB, GIB = 1 << 20, 1 << 30
SWAPS_HEADING = "Filename\t\t\t\tType\t\tSize\tUsed\tPriority\n"


def lay(folder, files):
    """A text that starts with `-> ` makes a link."""
    for name, text in files.items():
        path = folder / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if text.startswith("-> "):
            path.symlink_to(text[3:])
        else:
            path.write_bytes(text.encode("utf-8"))
    return Root(folder)


def mount(point, filesystem, subtree="/", options="rw", device="179:1"):
    return f"20 1 {device} {subtree} {point} rw,relatime shared:1 - {filesystem} source {options}\n"


def meminfo(total, available):
    return f"MemTotal:  {total // 1024} kB\nMemFree:  1000 kB\nMemAvailable:  {available // 1024} kB\n"
