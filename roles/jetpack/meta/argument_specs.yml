---
argument_specs:
  main:
    short_description: Install the parts of JetPack that a board or a root lacks
    description:
      - Installs each missing part, with its headers, from the host's own NVIDIA apt source. The L4T release never moves.
      - A root that does not say which SoC it is for needs C(jetson_soc). Proxies come from C(jetson_environment).
    options:
      jetpack_components:
        description: Any of V(cuda), V(cudnn), V(tensorrt), V(vpi) and V(deepstream). With none, the role does nothing.
        type: list
        elements: str
        default: []
