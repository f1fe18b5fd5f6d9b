import subprocess
import sys

found = subprocess.check_output(["hungry"]).decode()
if found.split()[0] != "42":
    sys.exit(f"hungry gave {found}")
