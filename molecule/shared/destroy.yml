---
- name: Remove the scenario's hosts
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Call the lab
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - lab
          - down
          - "{{ lookup('env', 'MOLECULE_SCENARIO_NAME') }}"
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
