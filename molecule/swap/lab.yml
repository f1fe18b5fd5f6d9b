---
machines:
  nano: {memory_mib: 384}
vars:
  jetson_required_proof: cpu
