# What Debian 12 does not package. Without these, Tessera still builds and draws off screen.
channels:
  - conda-forge
dependencies:
  - sdl3>=3.4
  - imgui>=1.92
  - libvulkan-headers
  - vulkan-memory-allocator
