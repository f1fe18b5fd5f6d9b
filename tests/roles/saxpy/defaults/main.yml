---
saxpy_factor: 2
