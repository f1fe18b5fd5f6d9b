---
# darknet is here too, since no other scenario has cuDNN and an OpenCV of the board's own.
boards:
  nano: {layers: [cudnn, opencv]}
roots:
  pc: {layers: [cudnn, opencv, python], vars: {jetson_frameworks: []}}
sources:
  caffe: [bullseye, caffe]
vars:
  jetson_builders: [pc]
  jetson_frameworks: [caffe, darknet]
