import sys
from pathlib import Path

# The last pytest for Python 3.6 cannot import a helper such as trees.py by its dotted name.
sys.path.append(str(Path(__file__).parent))
