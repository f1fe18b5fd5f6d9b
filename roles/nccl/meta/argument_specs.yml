---
argument_specs:
  main:
    short_description: Install NCCL
    description:
      - Builds NCCL's shared library for the board's GPU alone, and installs the package C(jetforge-nccl).
      - The proof level V(imported) means that it links, and V(gpu) that it communicates. A board that cannot
        communicate is told so, and fails only if C(jetson_required_proof) is V(gpu).
    options:
      nccl_version:
        description:
          - V(2.15.5), V(2.22.3) or V(2.29.7). Empty chooses by the board's CUDA. Any other needs O(nccl_sources).
        type: raw
        default: ""
      nccl_sources:
        description:
          - A mirror or a local copy of the source. It is a path, a URL, or a mapping with C(git) and C(commit), or with
            C(url) or C(path) and C(sha256).
        type: raw
        default: {}
      nccl_state:
        description: V(present) or V(absent).
        type: str
        default: present
      nccl_functions:
        description:
          - For a short build, NCCL's C(ONLY_FUNCS) pattern, such as V(AllReduce Sum f32 * *|Broadcast * *). Between
            ranks, a collective that is left out returns without doing anything. Empty builds all.
        type: str
        default: ""
