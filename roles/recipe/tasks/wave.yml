---
# All the builds of a wave start before any is waited for, so they run side by side with any number of forks.
- name: Start builds
  jetforge.jetson._start_build:
    name: "{{ __recipe_build.name }}"
  delegate_to: "{{ __recipe_build.builder }}"
  loop: "{{ __recipe_preflight.builds | selectattr('wave', 'eq', __recipe_wave) }}"
  loop_control:
    loop_var: __recipe_build
    label: "{{ __recipe_build.name }}"

- name: Wait for builds
  jetforge.jetson._collect_build:
    name: "{{ __recipe_build.name }}"
  delegate_to: "{{ __recipe_build.builder }}"
  loop: "{{ __recipe_preflight.builds | selectattr('wave', 'eq', __recipe_wave) }}"
  loop_control:
    loop_var: __recipe_build
    label: "{{ __recipe_build.name }}"
