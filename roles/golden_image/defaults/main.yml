---
image_base: ""
image_output: ""
image_user: jetson
image_ssh_keys: []
image_password_hash: ""
image_hostname: jetson
image_tasks: ""
image_remove: []
image_card_gb: 0
image_free_space: 256M
image_work_space: auto
image_compression_level: 3
image_repair: false
image_keep_work: false
