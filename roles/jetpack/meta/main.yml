---
galaxy_info:
  author: The jetforge maintainers
  description: Installs the parts of JetPack that a board or a root lacks.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  platforms:
    - name: Ubuntu
      versions: [all]
dependencies: []
