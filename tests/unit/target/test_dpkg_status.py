from ansible_collections.jetforge.jetson.plugins.module_utils import dpkg_status
from ansible_collections.jetforge.jetson.plugins.module_utils.commands import run
from ansible_collections.jetforge.jetson.plugins.module_utils.rootfs import LIVE
from hypothesis import given
from hypothesis import strategies as st
from trees import lay


def test_the_machine_s_own_database_reads_as_dpkg_reads_it(tmp_path):
    root = lay(tmp_path, {dpkg_status.STATUS: LIVE.text(dpkg_status.STATUS)})  # a copy, since apt may be at work
    query = ["dpkg-query", f"--admindir={root.resolve(dpkg_status.STATUS).parent}"]
    columns = ["Package", "Version", "Architecture", "db:Status-Status", "source:Package", "source:Version"]
    listing = run([*query, "-W", "-f", "|".join("${" + column + "}" for column in columns) + "\n"])
    expected = {line for line in listing.splitlines() if "|installed|" in line}
    assert expected
    assert {"|".join(package[:6]) for package in dpkg_status.installed(root).values()} == expected


def test_the_state_counts_and_the_selection_does_not(tmp_path):
    statuses = {"a": "hold ok installed", "b": "deinstall ok config-files", "c": "install ok half-configured"}
    text = "\n".join(f"Package: {name}\nStatus: {status}\nVersion: 1\n" for name, status in statuses.items())
    root = lay(tmp_path, {dpkg_status.STATUS: text})
    assert list(dpkg_status.installed(root)) == ["a"]
    assert dpkg_status.packages(root)["c"].state == "half-configured"


def test_a_foreign_twin_does_not_hide_the_native_package(tmp_path):
    entries = [("dpkg", "arm64"), ("libc6", "arm64"), ("libc6", "armhf"), ("tzdata", "all")]
    text = "\n".join("Package: {}\nStatus: install ok installed\nArchitecture: {}\n".format(*e) for e in entries)
    found = dpkg_status.installed(lay(tmp_path, {dpkg_status.STATUS: text}))
    assert list(found) == ["dpkg", "libc6", "libc6:armhf", "tzdata"]
    assert found["libc6"].architecture == "arm64"


LINES = st.text(st.characters(blacklist_categories=["Cs"], blacklist_characters="\n")) | st.just("Version: 9")


@given(st.lists(LINES))
def test_a_description_cannot_change_a_field(tmp_path, lines):
    description = "".join(f" {line}\n" for line in lines)
    text = f"Package: a\nVersion: 1:2-3\nDescription: x\n{description}Depends: b (>= 1)\n\nPackage: b"
    found = dpkg_status.packages(lay(tmp_path, {dpkg_status.STATUS: text}))
    assert list(found) == ["a", "b"]
    assert found["a"].fields == {"Package": "a", "Version": "1:2-3", "Description": "x", "Depends": "b (>= 1)"}
