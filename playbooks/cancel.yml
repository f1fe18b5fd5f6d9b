---
# -e cancel_frameworks=darknet spares the other builds; -e cancel_discard=true deletes the trees too.
- name: Cancel builds
  hosts: all
  gather_facts: false
  tasks:
    - name: Cancel the host's builds
      become: true
      jetforge.jetson._cancel_builds:
        frameworks: "{{ cancel_frameworks | default([]) }}"
        discard: "{{ cancel_discard | default(false) }}"
