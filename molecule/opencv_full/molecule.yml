---
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${JETFORGE_LAB:-/var/cache/jetforge-lab}/fleets/${MOLECULE_SCENARIO_NAME}/hosts.yml
        - --limit=nanos,localhost
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
