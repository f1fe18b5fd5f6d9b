---
python_version: ""
python_sources: {}
python_state: present
python_numpy: ""
python_protobuf: ""
