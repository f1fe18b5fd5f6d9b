---
argument_specs:
  main:
    short_description: Install darknet (pjreddie) with CUDA
    description:
      - Builds darknet for the board's GPU alone, without cuDNN or OpenCV, and installs the package C(jetforge-darknet).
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
        type: raw
        default: {}
      darknet_state:
        description: V(present) or V(absent).
        type: str
        default: present
