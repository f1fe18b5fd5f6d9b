---
scenario:
  test_sequence:
    - create
    - converge
    - idempotence
    - verify ../../tests/proofs
    - verify
    - destroy
verifier:
  options:
    hosts: ansible://nanos
