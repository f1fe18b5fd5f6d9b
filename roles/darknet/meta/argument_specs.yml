---
argument_specs:
  main:
    short_description: Install darknet (pjreddie) with CUDA
    description:
      - Builds darknet for the board's GPU alone, with cuDNN and OpenCV where the board has them, and installs the
        package C(jetforge-darknet).
      - C(darknet) runs from any folder. A relative path such as C(cfg/yolov3-tiny.cfg) or C(data/dog.jpg) that is not in
        the current folder is looked for in C(/usr/share/darknet).
      - Programs that use the library compile with C(pkg-config --cflags --libs darknet).
    options:
      darknet_version:
        description: The date of upstream's commit. Any other name needs O(darknet_sources).
        type: raw
        default: "20180914"
      darknet_sources:
        description:
          - A mirror or a local copy of the source. It is a path, a URL, or a mapping with C(git) and C(commit), or with
            C(url) or C(path) and C(sha256).
          - With O(darknet_weights), a mapping from C(darknet) and the names of the weights to such sources.
        type: raw
        default: {}
      darknet_state:
        description: V(present) or V(absent).
        type: str
        default: present
      darknet_cudnn:
        description: Whether to use cuDNN. V(auto) does where the board has it.
        type: str
        choices: [auto, "true", "false"]
        default: auto
      darknet_opencv:
        description:
          - Whether to use OpenCV, which video and cameras need. V(auto) does where C(opencv_cuda) is in
            C(jetson_frameworks), or else where the board has OpenCV 4.
        type: str
        choices: [auto, "true", "false"]
        default: auto
      darknet_weights:
        description: Trained weights to install, which C(darknet) then finds as C(yolov3-tiny.weights) from any folder.
        type: list
        elements: str
        choices: [yolov3-tiny, yolov3]
        default: []
