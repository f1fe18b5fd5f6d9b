---
nccl_version: ""
nccl_sources: {}
nccl_state: present
nccl_functions: ""
