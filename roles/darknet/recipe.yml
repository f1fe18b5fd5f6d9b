---
summary: darknet, the neural network framework, with CUDA

versions:
  "20180914":
    - name: darknet
      git: https://github.com/pjreddie/darknet.git
      commit: 61c9d02ec461e30d55762ec7669d6a1d3c356fb2
    - when: {weights: yolov3-tiny}
      name: yolov3-tiny
      file: yolov3-tiny.weights
      url: https://data.pjreddie.com/files/yolov3-tiny.weights
      sha256: dccea06f59b781ec1234ddf8d1e94b9519a97f4245748a7d4db75d5b7080a42c
    - when: {weights: yolov3}
      name: yolov3
      file: yolov3.weights
      url: https://data.pjreddie.com/files/yolov3.weights
      sha256: 523e4e69e1d015393a1b0a441cef1d9c7659e3eb2d7e15f793f060a21b32f297

uses:
  - cuda
  - when: &cudnn
      - {with_cudnn: "true"}
      - {with_cudnn: auto, cudnn: true}
    then: cudnn
  - when: &opencv
      - {with_opencv: "true"}
      - {with_opencv: auto, opencv: ">=4"}
    then: opencv

refusals:
  - when: {with_opencv: "true", opencv: <4}
    because: >-
      It needs OpenCV 4, and this host has ${opencv}.
      Add opencv_cuda to jetson_frameworks, or set darknet_opencv: false.

build_packages:
  - make
  - when: *opencv
    then:
      - {when: {opencv_cuda: false}, then: libopencv-dev}

own_files: [pkg-config.mk]

patches:
  - find-shared-files.patch
  - cuda-13.patch
  - {when: *cudnn, then: cudnn-8.patch}
  - {when: *opencv, then: opencv-4.patch}

makefile_vars:
  - file: Makefile
    variables:
      GPU: "1"
      ARCH: ${gencode}
      COMMON: -Iinclude/ -Isrc/ -I${cuda_home}/include
      # The stubs stand in for the driver, which a root does not have on its library path.
      LDFLAGS: -lm -pthread -L${cuda_home}/lib64 -L${cuda_home}/lib64/stubs
  - {when: *cudnn, file: Makefile, variables: {CUDNN: "1"}}
  - {when: *opencv, file: Makefile, variables: {OPENCV: "1", OPENCV_PREFIX: "${opencv_prefix}"}}

steps:
  # Nothing in the Makefile makes the objects wait for their folder.
  - run: [mkdir, -p, obj]
  - run: [make, "-j${jobs}", libdarknet.so, darknet]
  - run: [make, -f, Makefile, -f, pkg-config.mk, "PREFIX=${prefix}", "VERSION=${version}", darknet.pc]

kernels: true

install:
  - {from: darknet, to: "${prefix}/bin"}
  - {from: libdarknet.so, to: "${prefix}/lib"}
  - {from: darknet.pc, to: "${prefix}/lib/pkgconfig"}
  - {from: include/darknet.h, to: "${prefix}/include"}
  - {from: cfg, to: "${prefix}/share"}
  - {from: data, to: "${prefix}/share"}
  - {when: {weights: true}, from: "*.weights", to: "${prefix}/share"}

links:
  - {path: /usr/bin/darknet, target: "${prefix}/bin/darknet"}
  - {path: /usr/lib/libdarknet.so, target: "${prefix}/lib/libdarknet.so"}
  - {path: /usr/lib/pkgconfig/darknet.pc, target: "${prefix}/lib/pkgconfig/darknet.pc"}
  - {path: /usr/include/darknet.h, target: "${prefix}/include/darknet.h"}
  - {path: /usr/share/darknet, target: "${prefix}/share"}

cost:
  - {memory: 300M, disk: 100M, installed: 10M, compiles: 75, core_minutes: 1}
  # Weights lie in the source's archive, the tree and the package.
  - {when: {weights: yolov3-tiny}, disk: 200M, installed: 45M}
  - {when: {weights: yolov3}, disk: 950M, installed: 280M}

proof: [imported, cpu, gpu]
