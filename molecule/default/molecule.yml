---
scenario:
  test_sequence:
    - create
    - check
    - verify fresh
    - converge
    - idempotence
    - verify ../../tests/proofs
    - verify
    - destroy
