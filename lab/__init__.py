"""A Jetson lab with no Jetson: arm64 Debian roots with a real nvcc, run as containers or used as root hosts."""
