---
# Put your boards under their kind. The groups are only for --limit and for your own variables: each board is inspected.
#
#   nanos:
#     hosts:
#       nano1: {ansible_host: nano1.local, ansible_user: jetson}
#     vars:
#       jetson_frameworks: [swap, darknet]
nanos:
tx2s:
xaviers:
orins:
thors:
