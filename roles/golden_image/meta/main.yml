---
galaxy_info:
  author: The jetforge maintainers
  description: Makes a flashable image with the frameworks inside.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  platforms:
    - name: Ubuntu
      versions: [all]
dependencies: []
