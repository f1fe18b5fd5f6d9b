---
summary: OpenCV with its contrib modules and CUDA

versions:
  "4.12.0":
    - name: opencv
      url: https://github.com/opencv/opencv/archive/4.12.0.tar.gz
      sha256: 44c106d5bb47efec04e531fd93008b3fcd1d27138985c5baf4eafac0e1ec9e9d
      into: opencv
    - name: contrib
      url: https://github.com/opencv/opencv_contrib/archive/4.12.0.tar.gz
      sha256: 4197722b4c5ed42b476d42e29beb29a52b6b25c34ec7b4d589c3ae5145fee98e
      into: contrib
  "4.14.0":
    - name: opencv
      git: https://github.com/opencv/opencv.git
      commit: 0654a42e19215ef25b1d367d822f3c630447e7c7
      into: opencv
    - name: contrib
      git: https://github.com/opencv/opencv_contrib.git
      commit: a8e9acd62cabd30419dba83007f2ac0d07de5e2c
      into: contrib

prefer:
  - {when: {cuda: ">=13"}, then: "4.14.0"}
  - "4.12.0"

uses:
  - cuda
  - {when: {features: cudnn}, then: cudnn}

refusals:
  - when: {version: ">=5"}
    because: OpenCV 5 has neither opencv4.pc nor the C API that other frameworks use. Choose 4.14.0 or 4.12.0.
  - when: {version: <4.4, features: cudnn}
    because: Before 4.4 it does not compile with cuDNN 8. Choose 4.12.0.
  - when: {version: ==4.10.*, cuda: <11}
    because: It includes a header that CUDA ${cuda} lacks. Choose 4.12.0.
  - when:
      - {version: <4.7, cuda: ">=12,<13"}
      - {version: ==4.8.*, cuda: ">=12.2,<13"}
      - {version: <4.10, cuda: ">=12.4,<13"}
      - {version: ==4.10.*, cuda: ">=12.6,<13"}
    because: It does not compile with CUDA ${cuda}. Choose 4.12.0.
  - when: {version: <4.10, cudnn: ">=9", features: cudnn}
    because: It does not compile with cuDNN ${cudnn}. Choose 4.12.0 or later.
  - when:
      - {version: <4.13, cuda: ">=13"}
      - {version: ==4.13.*, cuda: ">=13.2"}
    because: It does not compile with CUDA ${cuda}. Choose 4.14.0.

build_packages:
  - cmake
  - make
  - pkg-config
  - libeigen3-dev
  - libjpeg-dev
  - libpng-dev
  - libtiff-dev
  - zlib1g-dev
  - {when: {features: gstreamer}, then: [libgstreamer1.0-dev, libgstreamer-plugins-base1.0-dev]}
  - {when: {features: ffmpeg}, then: [libavcodec-dev, libavformat-dev, libswscale-dev]}
  - {when: {features: gtk}, then: libgtk-3-dev}

own_files: [submodules/data/__init__.py]

substitutions:
  # By its plain name, nvcc waits for memory. Only CMake after 3.10 can be told that from outside.
  - file: opencv/cmake/OpenCVDetectCUDA.cmake
    pattern: ^set\(HAVE_CUDA 1\)$
    replacement: |-
      set(HAVE_CUDA 1)
      set(CUDA_NVCC_EXECUTABLE nvcc)
  # Configure downloads nothing, so a build is the same with and without a network.
  - file: opencv/cmake/OpenCVDownload.cmake
    pattern: ^ *ocv_assert\(DL_FILENAME\)$
    replacement: |-
      if(NOT DEFINED DL_STATUS)
        message(FATAL_ERROR "These options need $${DL_FILENAME}, and this build downloads nothing.")
      endif()
      message(STATUS "Not downloading $${DL_FILENAME}")
      set($${DL_STATUS} FALSE PARENT_SCOPE)
      return()

# One tree serves every interpreter: for each after the first, only the bindings are compiled.
steps:
  - each_python: true
    in: build
    run:
      - cmake
      - ../opencv
      - -UPYTHON*
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_PREFIX=${prefix}
      - -DCMAKE_INSTALL_LIBDIR=lib
      - -DCMAKE_INSTALL_MESSAGE=NEVER
      - -DCMAKE_SUPPRESS_REGENERATION=ON
      - -DOPENCV_EXTRA_MODULES_PATH=${tree}/contrib/modules
      - -DOPENCV_GENERATE_PKGCONFIG=ON
      - -DOPENCV_GENERATE_SETUPVARS=OFF
      - -DBUILD_APPS_LIST=version
      - {when: {modules: true}, then: "-DBUILD_LIST=${modules} cudev python3"}

      - -DWITH_CUDA=ON
      - -DWITH_CUBLAS=ON
      - -DWITH_CUFFT=ON
      - -DCUDA_TOOLKIT_ROOT_DIR=${cuda_home}
      - -DCUDA_HOST_COMPILER:STRING=g++
      - -DCUDA_ARCH_BIN=${sm_dotted}
      - -DCUDA_ARCH_PTX=

      - -DPYTHON3_EXECUTABLE=${python_executable}
      - -DPYTHON3_INCLUDE_DIR=${python_include}
      - -DPYTHON3_NUMPY_INCLUDE_DIRS=${numpy_include}
      - -DCMAKE_LIBRARY_PATH=${python_prefix}/lib
      # Given from the prefix, so that cv2 finds its parts beside itself, even in a frozen program.
      - -DOPENCV_PYTHON_INSTALL_PATH=../../..${python_packages}
      - -DOPENCV_PYTHON_EXTRA_MODULES_PATH=${tree}/submodules

      - -DBUILD_JAVA=OFF
      - -DBUILD_PERF_TESTS=OFF
      - -DBUILD_TESTS=OFF
      # A Jetson has no OpenCL, and not the desktop's video codecs.
      - -DWITH_OPENCL=OFF
      - -DWITH_NVCUVENC=OFF
      - -DWITH_NVCUVID=OFF
      - -DBUILD_opencv_cudacodec=OFF
      # These are downloads.
      - -DWITH_ADE=OFF
      - -DWITH_IPP=OFF
      - -DWITH_KLEIDICV=OFF
      # These would depend on what else the builder happens to have.
      - -DBUILD_OPENJPEG=ON
      - -DBUILD_WEBP=ON
      - -DBUILD_opencv_freetype=OFF
      - -DBUILD_opencv_hdf=OFF
      - -DBUILD_opencv_ovis=OFF
      - -DBUILD_opencv_sfm=OFF
      - -DWITH_1394=OFF
      - -DWITH_AVIF=OFF
      - -DWITH_JASPER=OFF
      - -DWITH_LAPACK=OFF
      - -DWITH_OPENEXR=OFF
      - -DWITH_TESSERACT=OFF
      - -DWITH_VA=OFF
      - -DWITH_VA_INTEL=OFF
      - -DWITH_VTK=OFF

      # The last word on each feature holds.
      - -DWITH_CUDNN=OFF
      - -DWITH_FFMPEG=OFF
      - -DWITH_GSTREAMER=OFF
      - -DWITH_GTK=OFF
      - -DWITH_V4L=OFF
      - {when: {features: cudnn}, then: [-DWITH_CUDNN=ON, -DOPENCV_DNN_CUDA=ON]}
      - {when: {features: ffmpeg}, then: -DWITH_FFMPEG=ON}
      - {when: {features: gstreamer}, then: -DWITH_GSTREAMER=ON}
      - {when: {features: gtk}, then: -DWITH_GTK=ON}
      - {when: {features: v4l}, then: -DWITH_V4L=ON}
      - ${cmake_options}
    expect:
      - "NVIDIA CUDA: +YES"
      - "NVIDIA GPU arch: +${sm}$"
      - "To be built:.* python3"
      - {when: {modules: false}, then: "To be built:.* cudaarithm .* cudawarping .*dnn "}
      - {when: {features: cudnn}, then: "cuDNN: +YES"}
      - {when: {features: ffmpeg}, then: "FFMPEG: +YES"}
      - {when: {features: gstreamer}, then: "GStreamer: +YES"}
      - {when: {features: gtk}, then: 'GTK\+: +YES'}
      - {when: {features: v4l}, then: "v4l2: +YES"}
  # OpenCV passes over a module that it does not know or cannot build.
  - when: {modules: true}
    each_python: true
    in: build
    run:
      - sh
      - -c
      - >-
        for module; do [ -d "modules/$module/CMakeFiles/opencv_$module.dir" ] ||
        { echo "error: opencv_cuda_modules names $module, which is unknown or cannot be built here"; exit 1; }; done
      - sh
      - ${modules}
  - each_python: true
    in: build
    run: [make, "-j${jobs}", install, "DESTDIR=${stage}"]

kernels: true

python:
  several: true
  imports: [cv2]
  provides: [opencv-python, opencv-python-headless, opencv-contrib-python, opencv-contrib-python-headless]

# Every tool looks in /usr/local before /usr, where JetPack's OpenCV stays.
files:
  - path: /etc/ld.so.conf.d/jetforge-opencv-cuda.conf
    content: |
      ${prefix}/lib
  - path: /usr/local/lib/cmake/opencv4/OpenCVConfig.cmake
    content: |
      include(${prefix}/lib/cmake/opencv4/OpenCVConfig.cmake)

links:
  - {path: /usr/local/bin/opencv_version, target: "${prefix}/bin/opencv_version"}
  - {path: /usr/local/lib/pkgconfig/opencv4.pc, target: "${prefix}/lib/pkgconfig/opencv4.pc"}
  - path: /usr/local/lib/cmake/opencv4/OpenCVConfig-version.cmake
    target: ${prefix}/lib/cmake/opencv4/OpenCVConfig-version.cmake

cost: {memory: 2500M, disk: 1500M, installed: 280M, compiles: 1610, core_minutes: 95}

proof: [imported, cpu, gpu]
