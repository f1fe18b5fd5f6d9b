---
- name: Provision OpenCV
  ansible.builtin.import_role:
    name: jetforge.jetson.recipe
  vars:
    recipe_frameworks: [opencv_cuda]
