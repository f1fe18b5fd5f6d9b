---
summary: A small program whose build takes more memory than the machine has
versions:
  "1.0": []
build_packages: [make]
own_files: [Makefile, main.c, feed.py]
steps:
  - run: [make, "-j${jobs}"]
install:
  - {from: hungry, to: "${prefix}/bin"}
links:
  - {path: /usr/bin/hungry, target: "${prefix}/bin/hungry"}
cost: {memory: 1G, disk: 20M, installed: 1M, compiles: 3, core_minutes: 0.2}
proof: [cpu]
