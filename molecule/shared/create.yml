---
- name: Start the scenario's hosts
  hosts: localhost
  gather_facts: false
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
