"""Eight Nanos from nothing to darknet, in CPU-seconds over all boards, against the manual steps on each."""

import lzma

from lab import archive
from tests.bench.report import report
from tests.bench.timing import lab

BOARDS = [f"nano{number}" for number in range(1, 9)]
# The eLinux page's steps, less the download, cuDNN and OpenCV, which our build has none of either.
BY_HAND = r"""
cd /home/jetson && tar -xf darknet.tar && cd darknet
sed -i -e 's/^GPU=0/GPU=1/' -e 's/^CC=gcc/CC=gcc-11/' -e 's/^CPP=g++/CPP=g++-11/' Makefile
export PATH=/usr/local/cuda/bin:$PATH LIBRARY_PATH=/usr/local/cuda/lib64/stubs
mkdir obj
make -j8 NVCC='nvcc -ccbin g++-11' ARCH='-gencode arch=compute_53,code=[sm_53,compute_53]'
./darknet
"""


def main():
    with lab("fleet", {"boards": dict.fromkeys([*BOARDS, "manual"])}) as fleet:

        def used(hosts):
            return sum(fleet.board(host).cpu_seconds() for host in hosts)

        source = lzma.decompress(archive.source("bookworm", "darknet").read_bytes())
        fleet.board("manual").path("/home/jetson/darknet.tar").write_bytes(source)
        before = used(["manual"])
        fleet.board("manual").execute("runuser", "-u", "jetson", "--", "sh", "-ec", BY_HAND)
        one_by_hand = used(["manual"]) - before

        before = used(BOARDS)
        output = fleet.play("-l", ",".join(BOARDS))
        ours = used(BOARDS) - before
        # A board gets the build user when it first builds.
        builders = [host for host in BOARDS if "jetforge:" in fleet.board(host).path("/etc/passwd").read_text()]
        assert len(builders) == output.count("building darknet") == 1, output
        assert output.count("reached the proof level cpu") == len(BOARDS), output
        installer = (used(BOARDS) - used(builders)) / (len(BOARDS) - 1)
    report("fleet", one_by_hand * len(BOARDS), ours, compiles=len(builders), each_other_board_s=round(installer, 1))


if __name__ == "__main__":
    main()
