"""After each fault, the next run ends with a proved install, and no finished compile is repeated."""

import os
import signal
import subprocess
import time

from tests.builds import Witness, kill, one_line, saxpy, wait_until

PROVED = "reached the proof level cpu"
EACH_ONCE = {"main.o": 1, "on_cpu.o": 1, "on_gpu.o": 1}


def mid_build(fleet, *arguments, **where):
    controller = fleet.launch("-l", "nano1", *arguments)
    witness = Witness(fleet.board("nano1"), controller, **where)
    wait_until(lambda: len(witness.compiles()) >= 2, controller, pause_s=0.3)
    return controller, witness


def test_the_controller_is_killed_and_another_attaches_from_another_host(fleet):
    controller, witness = mid_build(fleet, *saxpy(3))
    kill(controller)
    output = fleet.play("-l", "nano2", *saxpy(3))
    assert "nano1: attaching to the build of saxpy" in output
    assert PROVED in output
    assert witness.compiles() == EACH_ONCE


def test_the_board_is_killed_mid_build(fleet):
    board = fleet.board("nano1")
    controller, witness = mid_build(fleet, *saxpy(8))
    board.kill()
    assert "The builder cannot be reached" in one_line(controller.communicate()[0])
    board.start()
    assert "on_gpu.o" not in witness.compiles()
    # A container keeps what was not synced. A card does not, and leaves a fresh-looking, empty object.
    board.path(f"{witness.tree}/on_gpu.o").write_bytes(b"")
    output = fleet.play("-l", "nano1", *saxpy(8))
    assert "resuming saxpy" in output
    assert PROVED in output
    assert witness.compiles() == EACH_ONCE


def test_the_board_is_killed_mid_install(fleet):
    board = fleet.board("nano2")
    unpacked, init = board.path("/opt/jetforge/darknet/share/data"), int(board.inspect("{{.State.Pid}}"))
    # darknet's 900 files take long enough to unpack.
    controller = fleet.launch("-l", "nano2", "-e", "jetson_builders=pc")
    wait_until(unpacked.exists, controller, pause_s=0.005)
    os.kill(init, signal.SIGKILL)
    controller.communicate()
    board.start()
    assert board.execute("dpkg-query", "-Wf", "${db:Status-Status}", "jetforge-darknet") != "installed"
    output = fleet.play("-l", "nano2")
    assert "building" not in output
    assert PROVED in output
    assert board.execute("dpkg", "--audit") == ""


def test_the_disk_fills(fleet):
    arguments, filler = saxpy(4, jetson_build_dir="/small/it's $HOME"), fleet.board("nano1").path("/small/filler")
    controller, witness = mid_build(fleet, *arguments, build_dir="/small/it's $HOME")
    while controller.poll() is None:
        subprocess.run(
            ["dd", "if=/dev/zero", f"of={filler}", "bs=1M", "oflag=append", "conv=notrunc"], capture_output=True
        )
        time.sleep(0.2)
    assert "The disk is full" in one_line(controller.communicate()[0])
    assert "Too little disk" in fleet.play("-l", "nano1", *saxpy(5, jetson_build_dir="/small/other"), succeeds=False)
    filler.unlink()
    assert PROVED in fleet.play("-l", "nano1", *arguments)
    assert witness.compiles() == EACH_ONCE


def test_a_stored_artifact_is_damaged(fleet):
    package = max(fleet.store.glob("artifacts/saxpy-*.deb"), key=lambda path: path.stat().st_mtime)
    package.write_bytes(package.read_bytes()[:-1] + b"!")
    output = one_line(fleet.play("-l", "nano2", *saxpy(4)))
    assert "is damaged" in output
    assert "nano2: building saxpy" in output
    assert PROVED in output


def test_two_controllers_run_at_once(fleet):
    controllers = [fleet.launch("-l", "nanos", *saxpy(6)) for _ in range(2)]
    witness = Witness(fleet.board("nano1"), controllers[0])
    outputs = [controller.communicate()[0] for controller in controllers]
    assert [controller.returncode for controller in controllers] == [0, 0], outputs
    assert witness.compiles() == EACH_ONCE
    assert "".join(outputs).count("saxpy is built and stored") == 1
    assert fleet.play("-l", "nanos", *saxpy(6)).count("already there, proved to cpu") == 2


def test_a_build_is_cancelled(fleet):
    controller, witness = mid_build(fleet, *saxpy(7))
    nvcc = fleet.board("nano1").execute("pgrep", "-x", "nvcc").split()
    fleet.board("nano1").execute("kill", "-STOP", *nvcc)
    assert "is cancelled" in fleet.play("-l", "nano1", playbook="playbooks/cancel.yml")
    assert "It was cancelled" in one_line(controller.communicate()[0])
    assert "jetforge" not in fleet.board("nano1").execute("sh", "-c", "ps -eo user,stat | grep -v Z")
    assert PROVED in fleet.play("-l", "nano1", *saxpy(7))
    assert witness.compiles() == EACH_ONCE
