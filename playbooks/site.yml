---
- name: Provision Jetsons
  hosts: all
  gather_facts: false
  tasks:
    # Tags choose among the frameworks, not among the pipeline's tasks.
    - name: Run the pipeline
      ansible.builtin.import_role:
        name: jetforge.jetson.recipe
      vars:
        recipe_obeys_tags: true
      tags: [always]
