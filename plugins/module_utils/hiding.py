"""Finds the copies that an interpreter would import in place of the collection's own modules."""

import json
import pwd
import re
from pathlib import Path
from typing import Any, Dict, List, Optional

from . import layout, probing

# It imports none of them, since a foreign copy may crash.
FINDER = """
import importlib.util, json, sys
specs = {name: importlib.util.find_spec(name) for name in sys.argv[1:]}
print("\\n" + json.dumps({name: spec.origin for name, spec in specs.items() if spec and spec.has_location}))
"""


def top_modules(folder: Path) -> List[str]:
    names = (path.name.partition(".")[0] for path in folder.iterdir() if path.suffix in ("", ".py", ".so"))
    return sorted({name for name in names if name.isidentifier() and not name.startswith("__")})


def squeezed(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()


def distribution(folder: Path, module: str) -> Optional[List[str]]:
    """The name and version of what pip installed in `folder` to give this module."""
    listed = re.compile(rb"^%s[/.]" % re.escape(module).encode(), re.MULTILINE)
    for info in sorted(folder.glob("*.dist-info")):
        name, _, version = info.stem.partition("-")
        record = info / "RECORD"
        if squeezed(name) == squeezed(module) or (record.is_file() and listed.search(record.read_bytes())):
            return [name, version]
    return None


def describe(framework: str, ours: Path, module: str, origin: str) -> Dict[str, Any]:
    path = Path(origin).parent if Path(origin).name.startswith("__init__.") else Path(origin)
    theirs = distribution(path.parent, module)
    # pip has brought whatever has a WHEEL file.
    brought = dict(file.parent.stem.split("-", 1) for file in ours.glob("*.dist-info/WHEEL"))
    versions = {squeezed(name): version for name, version in brought.items()}
    own_version = versions.get(squeezed(theirs[0] if theirs else module))
    return {
        "module": module,
        "path": str(path),
        "distribution": theirs and theirs[0],
        "version": theirs and theirs[1],
        "own_version": own_version,
        "is_dependency": own_version is not None and squeezed(module) != squeezed(framework),
    }


def copies(
    python: str, folders: Dict[str, Path], user: pwd.struct_passwd, environment: Dict[str, str]
) -> Dict[str, List[Dict[str, Any]]]:
    """`folders` are each framework's part of this interpreter's environment."""
    modules = {name: top_modules(folder) for name, folder in folders.items()}
    every = sorted({module for names in modules.values() for module in names})
    status, output = probing.run_python([python, "-c", FINDER, *every], user, environment)
    origins = {} if status else json.loads(output.splitlines()[-1])
    foreign = {module: origin for module, origin in origins.items() if layout.PREFIXES not in Path(origin).parents}
    return {
        name: [
            {**describe(name, folders[name], module, foreign[module]), "python": python}
            for module in names
            if module in foreign
        ]
        for name, names in modules.items()
    }
