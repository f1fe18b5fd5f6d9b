---
opencv_cuda_version: ""
opencv_cuda_sources: {}
opencv_cuda_state: present
opencv_cuda_python: ""
opencv_cuda_modules: []
opencv_cuda_features: [cudnn, gstreamer, v4l, ffmpeg, gtk]
opencv_cuda_cmake_options: []
