---
boards:
  nano1: {compiler: false}
  nano2: {compiler: false}
roots:
  pc:
vars:
  jetson_builders: [pc]
