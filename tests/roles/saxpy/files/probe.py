import subprocess
import sys

factor, *found = map(float, subprocess.check_output(["saxpy", sys.argv[1]]).split())
if found != [10 * x + factor * x for x in (1, 2, 3)]:
    sys.exit(f"saxpy gave {found}")
