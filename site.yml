---
- name: Provision Jetsons
  ansible.builtin.import_playbook: playbooks/site.yml
