---
summary: darknet, the neural network framework, with CUDA

versions:
  "20180914":
    - name: darknet
      git: https://github.com/pjreddie/darknet.git
      commit: 61c9d02ec461e30d55762ec7669d6a1d3c356fb2

uses: [cuda]
build_packages: [make]

patches:
  - find-shared-files.patch
  - cuda-13.patch

makefile_vars:
  - file: Makefile
    variables:
      GPU: "1"
      ARCH: ${gencode}
      COMMON: -Iinclude/ -Isrc/ -I${cuda_home}/include
      # The stubs stand in for the driver, which a root does not have on its library path.
      LDFLAGS: -lm -pthread -L${cuda_home}/lib64 -L${cuda_home}/lib64/stubs

steps:
  # Nothing in the Makefile makes the objects wait for their folder.
  - run: [mkdir, -p, obj]
  - run: [make, "-j${jobs}", libdarknet.so, darknet]

kernels: true

install:
  - {from: darknet, to: "${prefix}/bin"}
  - {from: libdarknet.so, to: "${prefix}/lib"}
  - {from: include/darknet.h, to: "${prefix}/include"}
  - {from: cfg, to: "${prefix}/share"}
  - {from: data, to: "${prefix}/share"}

files:
  # The structures in darknet.h change with GPU, so its users must define it too.
  - path: /usr/lib/pkgconfig/darknet.pc
    content: |
      Name: darknet
      Description: Neural networks in C, with CUDA
      Version: ${version}
      Cflags: -DGPU -I${prefix}/include -I${cuda_home}/include
      Libs: -L${prefix}/lib -ldarknet

links:
  - {path: /usr/bin/darknet, target: "${prefix}/bin/darknet"}
  - {path: /usr/lib/libdarknet.so, target: "${prefix}/lib/libdarknet.so"}
  - {path: /usr/include/darknet.h, target: "${prefix}/include/darknet.h"}
  - {path: /usr/share/darknet, target: "${prefix}/share"}

cost: {memory: 300M, disk: 100M, installed: 10M, compiles: 75, core_minutes: 0.5}

proof: [imported, cpu, gpu]
