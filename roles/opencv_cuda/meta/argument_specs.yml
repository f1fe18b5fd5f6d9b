---
argument_specs:
  main:
    short_description: Install OpenCV with contrib, CUDA and cuDNN
    description:
      - Builds OpenCV for the board's GPU alone, and installs the package C(jetforge-opencv-cuda) beside JetPack's OpenCV.
      - Python, C(pkg-config) and CMake then find this one. L(OpenCV,../opencv.md) has the details.
    options:
      opencv_cuda_version:
        description:
          - V(4.12.0) or V(4.14.0). By default it is 4.14.0 with CUDA 13, and 4.12.0 before that.
          - Any other needs O(opencv_cuda_sources).
        type: raw
        default: ""
      opencv_cuda_sources:
        description:
          - Mirrors or local copies, under the names C(opencv) and C(contrib). Each is a path, a URL, or a mapping with
            C(git) and C(commit), or with C(url) or C(path) and C(sha256).
        type: raw
        default: {}
      opencv_cuda_state:
        description: V(present) or V(absent).
        type: str
        default: present
      opencv_cuda_python:
        description:
          - The interpreters that get bindings, such as V([system, "3.9"]).
          - By default, the system's and each that C(jetson_python) or another role's setting names.
        type: raw
        default: ""
      opencv_cuda_modules:
        description:
          - For a short build, the only modules to build, such as V([dnn, cudawarping, videoio]). What they need is added.
          - By default, all are built.
        type: list
        elements: str
        default: []
      opencv_cuda_features:
        description: The libraries to build with. The build stops after configure if one of them was not found.
        type: list
        elements: str
        choices: [cudnn, gstreamer, v4l, ffmpeg, gtk]
        default: [cudnn, gstreamer, v4l, ffmpeg, gtk]
      opencv_cuda_cmake_options:
        description: More arguments for CMake, such as V(-DOPENCV_ENABLE_NONFREE=ON). They come last.
        type: list
        elements: str
        default: []
