---
# Each scenario's hosts are a lab fleet of its own name, laid out by its lab.yml.
prerun: false
ansible:
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
  cfg:
    defaults:
      interpreter_python: /usr/bin/python3
      callback_result_format: yaml
      deprecation_warnings: false
    connection:
      pipelining: true
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${JETFORGE_LAB:-/var/cache/jetforge-lab}/fleets/${MOLECULE_SCENARIO_NAME}/hosts.yml
  playbooks:
    create: ../shared/create.yml
    converge: ../../site.yml
    destroy: ../shared/destroy.yml
scenario:
  test_sequence: [create, verify, destroy]
verifier:
  name: testinfra
  options:
    ansible-inventory: ${JETFORGE_LAB:-/var/cache/jetforge-lab}/fleets/${MOLECULE_SCENARIO_NAME}/hosts.yml
    verbose: true
    durations: "0"
