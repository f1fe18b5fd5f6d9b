---
# The tests make the image, and their hosts are the machines that boot from it.
scenario:
  test_sequence: [create, verify, destroy]
