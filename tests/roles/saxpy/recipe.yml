---
summary: A small CUDA program that builds in seconds
versions:
  "1.0": []
uses: [cuda]
build_packages: [make]
own_files: [Makefile, main.c, on_cpu.c, on_gpu.cu]
makefile_vars:
  - file: Makefile
    variables:
      GENCODE: ${gencode}
      CUDA: ${cuda_home}
      FACTOR: ${factor}
steps:
  - run: [make, "-j${jobs}"]
kernels: true
install:
  - {from: saxpy, to: "${prefix}/bin"}
links:
  - {path: /usr/bin/saxpy, target: "${prefix}/bin/saxpy"}
cost: {memory: 200M, disk: 20M, installed: 1M, compiles: 4, core_minutes: 0.1}
proof: [cpu, gpu]
