---
boards:
  nano1:
  nano2:
