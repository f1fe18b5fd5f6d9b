---
caffe_version: "20180821"
caffe_sources: {}
caffe_state: present
caffe_cudnn: auto
caffe_opencv: auto
caffe_python: ""
