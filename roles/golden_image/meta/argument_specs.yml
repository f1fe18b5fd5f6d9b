---
argument_specs:
  main:
    short_description: Make a flashable image with the frameworks inside
    description:
      - Copies a base image, provisions the copy as C(site.yml) would a board, seals it, and writes it out.
      - The host that runs the role stands for the image, and nothing connects to it. The controller needs root's rights.
      - C(jetson_frameworks), C(jetpack_components) and the C(swap) role's variables apply as they do on a board.
    options:
      image_base:
        description:
          - NVIDIA's SD-card image or a dump of a card, as it is or in zip, xz, gzip or bzip2. It is only read.
          - Or a C(Linux_for_Tegra/rootfs) folder. One of the two must be given.
        type: str
        default: ""
      image_output:
        description:
          - For an image, a file name that ends in C(.img.xz), C(.img.gz) or C(.img). An older one is replaced.
          - For a folder, a new folder. Left empty, the base folder itself is changed.
        type: str
        default: ""
      image_user:
        description: The user who gets O(image_ssh_keys) and O(image_password_hash), and sudo.
        type: str
        default: jetson
      image_ssh_keys:
        description:
          - A public key or a file of them, or a list of either.
          - With no password as well, sudo asks for none. With neither, no user is made and NVIDIA's wizard stays.
        type: raw
        default: []
      image_password_hash:
        description: What C(openssl passwd -6) prints.
        type: str
        default: ""
      image_hostname:
        description: The start of each board's name. First boot adds the module's serial number.
        type: str
        default: jetson
      image_tasks:
        description: A file of your own tasks, to run in the image after the frameworks and before sealing.
        type: str
        default: ""
      image_remove:
        description: More paths to delete when sealing, as the image sees them. They may hold C(*) and C(?).
        type: list
        elements: str
        default: []
      image_card_gb:
        description: Fail unless the image fits any maker's card with this label, such as V(16). V(0) sets no limit.
        type: int
        default: 0
      image_free_space:
        description: What stays free in the root until first boot grows it.
        type: str
        default: 256M
      image_work_space:
        description: The free space that the root has while it is provisioned. V(auto) goes by the disk, up to 64 GiB.
        type: str
        default: auto
      image_compression_level:
        description: From V(1), the fastest, to V(9), the smallest.
        type: int
        default: 3
      image_repair:
        description: Take a base whose file system is dirty or damaged, and let e2fsck repair the working copy.
        type: bool
        default: false
      image_keep_work:
        description: After a failure, keep the folder C(<image_output>.work) until the next run, to look into it.
        type: bool
        default: false
