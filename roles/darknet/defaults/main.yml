---
darknet_version: "20180914"
darknet_sources: {}
darknet_state: present
darknet_cudnn: auto
darknet_opencv: auto
darknet_weights: []
