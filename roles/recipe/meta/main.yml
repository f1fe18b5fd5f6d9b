---
galaxy_info:
  author: The jetforge maintainers
  description: The pipeline that plans, builds, installs and proves every framework.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  platforms:
    - name: Ubuntu
      versions: [all]
dependencies: []
