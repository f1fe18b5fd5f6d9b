---
argument_specs:
  main:
    short_description: Give a board a swap file
    description:
      - Makes, resizes or removes a swap file that is on now and after every boot.
      - In a container, or in a root that is not booted, it changes nothing and says so.
    options:
      swap_size:
        description: A number and a unit, such as V(4G), V(4GB), V(4 GiB) or V(4096M), which are all the same.
        type: str
        default: 4G
      swap_path:
        description: The file's absolute path. Give the file of C(dphys-swapfile), usually V(/var/swap), to resize that one.
        type: str
        default: /swapfile
      swap_state:
        description: Whether the file is there and in use, or turned off, deleted and out of fstab.
        type: str
        choices: [present, absent]
        default: present
      swap_zram:
        description:
          - What to do with the compressed swap in RAM that L4T sets up.
          - V(keep) leaves it alone, V(disabled) turns it off for good, and V(enabled) brings it back at the next boot.
        type: str
        choices: [keep, disabled, enabled]
        default: keep
