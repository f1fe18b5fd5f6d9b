---
# The lab that `make demo` starts. Ports, keys and passwords are new each time, so the inventory itself is written
# to $JETFORGE_LAB/fleets/demo/hosts.yml.
boards:
  nano1:
  nano2:
