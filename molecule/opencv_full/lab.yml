---
boards:
  nano1: &nano {layers: [cudnn, python, imaging, cv2]}
roots:
  pc: *nano
opencv: 4.12.0.88
vars:
  jetson_frameworks: [opencv_cuda]
  jetson_builders: [pc]
