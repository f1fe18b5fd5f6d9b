---
- name: Install the missing parts of JetPack
  become: true
  jetforge.jetson.jetpack_components:
    components: "{{ jetpack_components }}"
    soc: "{{ jetson_soc | default(omit, true) }}"
    environment: "{{ jetson_environment | default({}, true) }}"
  when: jetpack_components is truthy
