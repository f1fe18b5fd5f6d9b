---
darknet_version: "20180914"
darknet_sources: {}
darknet_state: present
