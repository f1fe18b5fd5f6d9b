from tests.builds import one_line

USES_THE_LIBRARY = """
#include <nccl.h>
#include <stdio.h>
int main(void) { int version; ncclGetVersion(&version); printf("%d", version); }
"""


def test_any_user_can_compile_against_it(fleet):
    board = fleet.board("nano")
    board.path("/tmp/version.c").write_text(USES_THE_LIBRARY)
    script = "cd /tmp && gcc-11 version.c -o version -I/usr/local/cuda/include -lnccl && ./version"
    assert board.execute("runuser", "-u", "nobody", "--", "sh", "-c", script) == "22203"


def test_a_board_with_no_gpu_links_but_is_not_said_to_communicate(fleet):
    output = one_line(fleet.play("-l", "nano", "-e", "jetson_required_proof=gpu", succeeds=False))
    assert "reached the proof level imported" in output
    assert "failed at gpu: cuInit failed" in output


def test_removal_leaves_nothing(fleet):
    fleet.play("-l", "nano", "-e", "nccl_state=absent")
    places = ["/opt", "/usr/lib", "/usr/include", "/var/lib/jetforge"]
    assert fleet.board("nano").execute("find", *places, "-maxdepth", "2", "-name", "*nccl*") == ""
    assert "libnccl" not in fleet.board("nano").execute("ldconfig", "--print-cache")
