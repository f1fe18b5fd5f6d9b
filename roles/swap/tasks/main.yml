---
- name: Set up the swap file
  become: true
  jetforge.jetson.swapfile:
    path: "{{ swap_path }}"
    size: "{{ swap_size }}"
    state: "{{ swap_state }}"
    zram: "{{ swap_zram }}"
  register: __swap_result

- name: Say why swap is left alone
  ansible.builtin.debug:
    msg: "{{ __swap_result.left_alone }}"
  when: __swap_result.left_alone is string
