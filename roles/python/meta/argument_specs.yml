---
argument_specs:
  main:
    short_description: Set up the Python environment that frameworks share
    description:
      - Installs the environment of C(jetson_python), with NumPy and pip, and builds that interpreter unless it is the
        system's. Frameworks with Python bindings bring this in by themselves, and the last to go takes it along.
      - L(Python,../python.md) says how it works.
    options:
      python_version:
        description: Another release of a series that is built, such as V(3.9.2). It needs O(python_sources).
        type: raw
        default: ""
      python_sources:
        description:
          - A mirror or a local copy of CPython's source. It is a path, a URL, or a mapping with C(git) and C(commit), or
            with C(url) or C(path) and C(sha256).
        type: raw
        default: {}
      python_state:
        description: V(present), or V(absent) to remove every environment.
        type: str
        default: present
      python_numpy:
        description: An exact version in place of the interpreter's pin. Every framework with bindings is then rebuilt.
        type: str
        default: ""
      python_protobuf:
        description: An exact version in place of the interpreter's pin. Every framework with bindings is then rebuilt.
        type: str
        default: ""
