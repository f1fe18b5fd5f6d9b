---
roots:
  pc: {layers: [cudnn, python, imaging, cv2]}
opencv: 4.12.0.88
vars:
  jetson_frameworks: [opencv_cuda]
  # Narrowed to end in minutes: one module, unoptimised.
  opencv_cuda_modules: [core]
  opencv_cuda_features: [cudnn, v4l]
  opencv_cuda_cmake_options:
    - -DCMAKE_CXX_FLAGS_RELEASE=-O0
    - -DCPU_DISPATCH=
    - -DWITH_CAROTENE=OFF
    - -DWITH_OPENJPEG=OFF
    - -DWITH_PROTOBUF=OFF
    - -DWITH_WEBP=OFF
    - -DOPENCV_DNN_CUDA=OFF
