---
summary: NCCL by upstream's default make, as a baseline to time
versions:
  "2.22.3":
    - name: nccl
      git: https://github.com/NVIDIA/nccl.git
      commit: 178b6b759074597777ce13438efb0e0ba625e429
uses: [cuda]
build_packages: [make]
steps:
  - run: [make, "-j${jobs}", NVCC=nvcc, "ONLY_FUNCS=${functions}"]
install:
  - {from: build/lib/libnccl.so*, to: "${prefix}/lib"}
cost: {memory: 1G, disk: 2G, installed: 300M, compiles: 170, core_minutes: 200}
