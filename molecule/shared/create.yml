---
- name: Start the scenario's hosts
  hosts: localhost
  gather_facts: false
  vars:
    # Ansible cannot run an interpreter whose path has a space, as the clone's may.
    ansible_python_interpreter: "{{ ansible_playbook_python | realpath }}"
  tasks:
    - name: Call the lab
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - lab
          - up
          - "{{ lookup('env', 'MOLECULE_SCENARIO_NAME') }}"
          - "{{ lookup('env', 'MOLECULE_SCENARIO_DIRECTORY') }}/lab.yml"
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
