---
roots:
  image:
