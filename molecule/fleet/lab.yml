---
boards:
  nano1: {podman: [--memory=2g]}
  nano2: {podman: [--memory=4g]}
  xavier1: {module: xavier}
