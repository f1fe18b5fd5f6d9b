---
# What docs/support.md is written from. Each toolchain is given as l4t_facts finds it after a full JetPack install.
releases:
  "4.4 DP":
    jetpacks: "4.4 DP"
    l4ts: [32.4.2]
    socs: [t210, t186, t194]
    has: {os_version: "18.04", python: "3.6", cuda: "10.2", cudnn: 8.0.0, tensorrt: 7.1.0, opencv: 4.1.1}
  "4.4":
    jetpacks: "4.4 to 4.5.1"
    l4ts: [32.4.3, 32.4.4, 32.5.0, 32.5.1, 32.5.2]
    socs: [t210, t186, t194]
    has: {os_version: "18.04", python: "3.6", cuda: "10.2", cudnn: 8.0.0, tensorrt: 7.1.3, opencv: 4.1.1}
  "4.6.0":
    jetpacks: "4.6"
    l4ts: [32.6.1]
    socs: [t210, t186, t194]
    has: {os_version: "18.04", python: "3.6", cuda: "10.2", cudnn: 8.2.1, tensorrt: 8.0.1, opencv: 4.1.1}
  "4.6":
    jetpacks: "4.6.1 to 4.6.6"
    l4ts: [32.7.1, 32.7.2, 32.7.3, 32.7.4, 32.7.5, 32.7.6]
    socs: [t210, t186, t194]
    has: {os_version: "18.04", python: "3.6", cuda: "10.2", cudnn: 8.2.1, tensorrt: 8.2.1, opencv: 4.1.1}
  "5.0 DP":
    jetpacks: "5.0 DP, 5.0.1 DP"
    l4ts: [34.1.0, 34.1.1]
    socs: [t194, t234]
    has: {os_version: "20.04", python: "3.8", cuda: "11.4", cudnn: 8.3.2, tensorrt: 8.4.0, opencv: 4.5.4}
  "5.0":
    jetpacks: "5.0.2"
    l4ts: [35.1.0]
    socs: [t194, t234]
    has: {os_version: "20.04", python: "3.8", cuda: "11.4", cudnn: 8.4.1, tensorrt: 8.4.1, opencv: 4.5.4}
  "5.1":
    jetpacks: "5.1, 5.1.1"
    l4ts: [35.3.1, 35.2.1]
    socs: [t194, t234]
    has: {os_version: "20.04", python: "3.8", cuda: "11.4", cudnn: 8.6.0, tensorrt: 8.5.2, opencv: 4.5.4}
  "5.1.2":
    jetpacks: "5.1.2 to 5.1.7"
    l4ts: [35.4.1, 35.5.0, 35.6.0, 35.6.1, 35.6.2, 35.6.3, 35.6.4, 35.6.5]
    socs: [t194, t234]
    has: {os_version: "20.04", python: "3.8", cuda: "11.4", cudnn: 8.6.0, tensorrt: 8.5.2, opencv: 4.5.4}
  "6.0":
    jetpacks: "6.0"
    l4ts: [36.2.0, 36.3.0]
    socs: [t234]
    has: {os_version: "22.04", python: "3.10", cuda: "12.2", cudnn: 8.9.4, tensorrt: 8.6.2, opencv: 4.8.0}
  "6.1":
    jetpacks: "6.1 to 6.2.3"
    l4ts: [36.4.0, 36.4.2, 36.4.3, 36.4.4, 36.4.7, 36.5.0, 36.5.2]
    socs: [t234]
    has: {os_version: "22.04", python: "3.10", cuda: "12.6", cudnn: 9.3.0, tensorrt: 10.3.0, opencv: 4.8.0}
  "7.0 GA":
    jetpacks: "7.0 (L4T 38.2.0)"
    l4ts: [38.2.0]
    socs: [t264]
    has: {os_version: "24.04", python: "3.12", cuda: "13.0", cudnn: 9.12.0, tensorrt: 10.13.2, opencv: 4.8.0}
  "7.0":
    jetpacks: "7.0, 7.1"
    l4ts: [38.2.1, 38.2.2, 38.4.0]
    socs: [t264]
    has: {os_version: "24.04", python: "3.12", cuda: "13.0", cudnn: 9.12.0, tensorrt: 10.13.3, opencv: 4.8.0}
  "7.2":
    jetpacks: "7.2, 7.2.1"
    l4ts: [39.2.0, 39.2.1]
    socs: [t264, t234]
    has: {os_version: "24.04", python: "3.12", cuda: "13.2", cudnn: 9.20.0, tensorrt: 10.16.2, opencv: 4.8.0}

# By role and version: what was run in the `lab`, on a `gpu`, only `compiled`, and around what is `unbuilt`.
# Add nothing that you have not seen.
evidence:
  burn_in:
    "1.0":
      lab: CUDA 11.8, with the CPU's load alone
      gpu: >-
        NVIDIA H100, CUDA 13.0: 32 s of both loads, with no wrong value. One flipped bit, a product that is skipped, a
        product that is always wrong and a build for sm_80 each fail it. That machine shows no thermal zone.
  opencv_cuda:
    "4.12.0":
      lab: CUDA 11.8, cuDNN 9.7, Python 3.11; the default modules and features
    "4.14.0":
      gpu: >-
        NVIDIA H100, CUDA 13.0, cuDNN 9.14: every module, but without GStreamer, FFmpeg and GTK, which that machine
        lacked. A build for sm_80 fails the probe.
  darknet:
    "20180914":
      lab: CUDA 11.8, with and without cuDNN 9.7 and OpenCV 4.6; CUDA 12.4, without them
      gpu: >-
        NVIDIA H200, CUDA 13.0, with and without cuDNN 9 and OpenCV 4.14. Builds for sm_110 fail the probe. On an H100,
        yolov3-tiny gave the same output with and without cuDNN, and the video demo ran, on generated weights.
      compiled: gcc 7.5, against cuDNN 8.6 and 9.7
  caffe:
    "20180821":
      lab: CUDA 11.8, cuDNN 9.7, OpenCV 4.6, Python 3.11
      gpu: >-
        NVIDIA H100, CUDA 13.0, cuDNN 9, OpenCV 4.14, Python 3.12. A build for sm_110 fails the probe. On an H200,
        upstream's ten single-precision tests of the cuDNN convolution and deconvolution layers pass.
      compiled: g++ 7.5, against cuDNN 8.6 and a beta of protobuf 3.0
  nccl:
    "2.22.3":
      lab: CUDA 11.8, with a few kernels. It links.
    "2.29.7":
      gpu: >-
        NVIDIA H100, CUDA 13.0, every kernel. With a few kernels: a build for sm_110 fails the probe, and with NVML
        hidden, two ranks on the one card all-reduce over loopback.
  mxnet:
    "1.9.1": &mxnet
      unbuilt: "[The probe](mxnet.md#what-has-been-run) alone, on upstream's x86 CPU wheel"
    "1.8.0": *mxnet
  paddle:
    "3.0.0":
      unbuilt: "[The CPU wheel, the add-ons and the probes](paddle.md#what-has-been-run), on emulated arm64 and on x86"
  paddle_lite:
    2.13-rc: &lite
      unbuilt: "[Conversions and the probe's model](paddle-lite.md#what-has-been-run), with upstream's x86 wheel"
    "2.7.1": *lite
  trt_pybind:
    jetpack:
      unbuilt: "[pycuda and the probe](tensorrt.md#what-has-been-run), on x86 and on a GPU, but not with JetPack's package"
