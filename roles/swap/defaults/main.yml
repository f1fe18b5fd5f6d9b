---
swap_size: 4G
swap_path: /swapfile
swap_state: present
swap_zram: keep
