---
# sudo .venv/bin/ansible-playbook playbooks/golden_image.yml -e image_base=sd-blob.zip -e image_output=golden.img.xz
- name: Give the image a place in the inventory
  hosts: localhost
  gather_facts: false
  tags: always
  tasks:
    - name: Add it as a host
      ansible.builtin.add_host:
        name: golden_image
        groups: "{{ image_groups | default([]) }}"
      changed_when: false

- name: Make a golden image
  hosts: golden_image
  gather_facts: false
  tags: always
  roles:
    # Tags choose among the frameworks, not among the role's tasks.
    - role: jetforge.jetson.golden_image
      vars:
        recipe_obeys_tags: true
