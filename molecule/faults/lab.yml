---
boards:
  nano1:
    podman: ["--tmpfs=/small:size=200m,mode=755,exec"]
  nano2:
roots:
  pc:
