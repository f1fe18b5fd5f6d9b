---
- name: Provision opencv_core
  ansible.builtin.import_role:
    name: jetforge.jetson.recipe
  vars:
    recipe_frameworks: [opencv_core]
