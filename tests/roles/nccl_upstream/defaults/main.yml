---
nccl_upstream_functions: ""
