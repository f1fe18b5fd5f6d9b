"""Proves every installed framework again, as the login user, on any inventory:

pytest tests/proofs --ansible-inventory=inventories/fleet --hosts=ansible://nanos
"""

import json

import jmespath
import pytest

STATE = "/var/lib/jetforge"


@pytest.fixture
def records(host):
    """Each framework's proof on record, with its name and package."""
    names = [name.removesuffix(".json") for name in host.file(f"{STATE}/proofs").listdir()]
    assert names, "no framework is installed"
    return [
        {"name": name, "package": f"jetforge-{name.replace('_', '-')}"}
        | json.loads(host.file(f"{STATE}/proofs/{name}.json").content)
        for name in names
    ]


def test_no_proof_stopped_short_of_the_gpu(records):
    assert jmespath.search("[?stopped_at && stopped_at != 'gpu'].[name, stopped_at, reason]", records) == []


def test_each_proof_is_of_the_installed_package(host, records):
    for record in records:
        found = host.check_output(
            "dpkg-query --show -f %s %s", "${db:Status-Status} ${Jetforge-Key}", record["package"]
        )
        assert found == f"installed {record['key']}"


def test_no_file_has_changed(host, records):
    assert host.check_output("dpkg --verify " + " ".join(jmespath.search("[].package", records))) == ""


def test_each_probe_still_reaches_its_level_with_no_shell_profile(host, records):
    script = 'cd "$(mktemp -d)" && trap \'rm -r "$PWD"\' EXIT && env -i PATH=/usr/bin:/bin %s -B %s %s'
    for name, level, pythons in jmespath.search("[?level != 'inspected'].[name, level, pythons]", records):
        for python in pythons:
            result = host.run(script, python, f"{STATE}/probes/{name}.py", level)
            assert result.succeeded, f"{name} at {level}: {result.stdout}{result.stderr}"


def test_gpu_code_is_for_this_board_alone(host, records):
    cuobjdump = "/usr/local/cuda/bin/cuobjdump"
    if not host.file(cuobjdump).exists:
        pytest.skip("this host only installs, and has no cuobjdump")
    facts = host.ansible("jetforge.jetson.l4t_facts")
    sm = jmespath.search("ansible_facts.jetson.sm", facts)
    script = (
        "find /opt/jetforge -type f \\( -perm -u+x -o -name '*.so*' \\) -exec %s --list-elf --list-ptx {} \\; 2>&1"
        " | grep -o 'sm_[0-9]*\\.[a-z]*' | sort -u"
    )
    assert host.check_output(script, cuobjdump).split() == [f"sm_{sm}.cubin"]
