---
boards:
  nano:
roots:
  pc: {vars: {jetson_frameworks: []}}
sources:
  nccl: [trixie, nvidia-nccl]
vars:
  jetson_builders: [pc]
  jetson_frameworks: [nccl]
  nccl_functions: AllReduce Sum f32 RING *
