---
summary: What saxpy prints, as an example of a recipe that is built against another
versions:
  "1.0": []
needs: [saxpy]
steps:
  - run: [sh, -c, saxpy > table]
install:
  - {from: table, to: "${prefix}"}
cost: {memory: 10M, disk: 1M, installed: 1M, compiles: 1, core_minutes: 0.1}
