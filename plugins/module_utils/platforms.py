"""The part of a key that describes the machine."""

from typing import Any, Mapping, Optional

LIBRARIES = {"cuda": "CUDA", "cudnn": "cuDNN", "tensorrt": "TensorRT", "opencv": "OpenCV", "python": "Python"}
COMPONENTS = {"arch": "CPU architecture", "os": "OS", "os_version": "OS release", **LIBRARIES}


def differences(platform: Mapping[str, Any], facts: Mapping[str, Any]) -> Optional[str]:
    """Say how a builder differs from the hosts that it would build for. Any builder can compile for another sm."""
    found = [
        f"its {label} is {facts[name] or 'missing'}, not {platform[name]}"
        for name, label in COMPONENTS.items()
        if name in platform and facts[name] != platform[name]
    ]
    return f"Its software differs from the board's: {'; '.join(found)}. Give it the same JetPack." if found else None
