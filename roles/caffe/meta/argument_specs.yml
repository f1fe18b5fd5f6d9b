---
argument_specs:
  main:
    short_description: Install Caffe (BVLC) with CUDA
    description:
      - Builds Caffe's tools, its library and pycaffe for the board's GPU alone, and installs the package
        C(jetforge-caffe).
      - Programs that use the library compile with C(pkg-config --cflags --libs caffe).
    options:
      caffe_version:
        description: The date of upstream's commit. Any other name needs O(caffe_sources).
        type: raw
        default: "20180821"
      caffe_sources:
        description:
          - A mirror or a local copy of the source. It is a path, a URL, or a mapping with C(git) and C(commit), or with
            C(url) or C(path) and C(sha256).
        type: raw
        default: {}
      caffe_state:
        description: V(present) or V(absent).
        type: str
        default: present
      caffe_cudnn:
        description: Whether to use cuDNN. V(auto) does where the board has it.
        type: str
        choices: [auto, "true", "false"]
        default: auto
      caffe_opencv:
        description:
          - Whether to use OpenCV, which the image layers and C(convert_imageset) need. V(auto) does where
            C(opencv_cuda) is in C(jetson_frameworks), or else where the board has OpenCV 4.
        type: str
        choices: [auto, "true", "false"]
        default: auto
      caffe_python:
        description:
          - pycaffe serves the system's Python alone. Where C(jetson_python) chooses another, name the system's here.
        type: raw
        default: ""
