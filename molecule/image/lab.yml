---
vars:
  swap_size: 512M
  image_user: robot
  image_hostname: rover
  image_compression_level: 1
