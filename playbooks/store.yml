---
# -e store_prune_days=90 deletes what is damaged, and what no run has wanted for 90 days.
- name: Look after the store
  hosts: localhost
  gather_facts: false
  tasks:
    - name: List and prune the store
      jetforge.jetson._store:
        prune_days: "{{ store_prune_days | default('') }}"
