---
summary: OpenCV's core module alone, as a CMake C++ project to time
versions:
  "4.6.0":
    - name: opencv
      url: https://github.com/opencv/opencv/archive/refs/tags/4.6.0.tar.gz
build_packages: [cmake, make, zlib1g-dev]
steps:
  - in: build
    # The library holds the time at which it was configured.
    environment: {SOURCE_DATE_EPOCH: "0"}
    run:
      - cmake
      - ..
      - -DCMAKE_BUILD_TYPE=Release
      - -DBUILD_LIST=core
      - -DCPU_DISPATCH=
      - -DENABLE_PRECOMPILED_HEADERS=ON
      - -DOPENCV_PYTHON_SKIP_DETECTION=ON
      - -DBUILD_JAVA=OFF
      - -DBUILD_opencv_apps=OFF
      - -DBUILD_PERF_TESTS=OFF
      - -DBUILD_TESTS=OFF
      # Debian's archive of the source lacks the bundled libraries that these fall back on.
      - -DWITH_ADE=OFF
      - -DWITH_CAROTENE=OFF
      - -DWITH_ITT=OFF
      - -DWITH_JASPER=OFF
      - -DWITH_JPEG=OFF
      - -DWITH_OPENCL=OFF
      - -DWITH_OPENEXR=OFF
      - -DWITH_OPENJPEG=OFF
      - -DWITH_PNG=OFF
      - -DWITH_PROTOBUF=OFF
      - -DWITH_QUIRC=OFF
      - -DWITH_TIFF=OFF
      - -DWITH_WEBP=OFF
  - in: build
    run: [make, "-j${jobs}"]
install:
  - {from: build/lib/libopencv_core.so*, to: "${prefix}/lib"}
cost: {memory: 500M, disk: 600M, installed: 5M, compiles: 91, core_minutes: 2}
