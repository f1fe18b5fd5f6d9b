---
- name: Make a working copy of the base
  jetforge.jetson._image:
    step: open
  register: __golden_image_copy

- name: Make the image
  when: not ansible_check_mode
  block:
    - name: Let this host stand for the working copy
      ansible.builtin.set_fact: # noqa: var-naming[no-role-prefix]
        ansible_connection: jetforge.jetson.rootfs
        ansible_host: "{{ __golden_image_copy.root }}"
        ansible_user: root
        ansible_python_interpreter: /usr/bin/python3

    - name: Provision it
      ansible.builtin.import_role:
        name: jetforge.jetson.recipe

    - name: Install what first boot needs
      jetforge.jetson._image_packages:
        names: "{{ __golden_image_copy.missing_packages }}"
        environment: "{{ jetson_environment | default({}) }}"
      when: __golden_image_copy.missing_packages | length > 0

    - name: Run your own tasks
      ansible.builtin.include_tasks: "{{ image_tasks | expanduser | realpath }}"
      when: image_tasks | length > 0

    - name: Seal it and write the output
      jetforge.jetson._image:
        step: finish
      register: __golden_image_output

    - name: Say what was made
      ansible.builtin.debug:
        msg: "{{ __golden_image_output.summary }}"
  always:
    - name: Discard what is unfinished
      jetforge.jetson._image:
        step: discard
      when: __golden_image_output.summary is undefined
