---
scenario:
  test_sequence:
    - create
    - verify
    - verify ../../tests/proofs
    - destroy
verifier:
  options:
    hosts: ansible://nanos
