---
- name: Provision NCCL
  ansible.builtin.import_role:
    name: jetforge.jetson.recipe
  vars:
    recipe_frameworks: [nccl]
