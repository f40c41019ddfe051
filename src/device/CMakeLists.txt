tessera_module(
  device
  HOT
  SOURCES buffers.cpp
          draws.cpp
          effects.cpp
          graphics_device.cpp
          pipeline.cpp
          recorder.cpp
          rules.cpp
          sprites.cpp
          targets.cpp
          texture_access.cpp
          vertex_layout.cpp)

find_package(nlohmann_json CONFIG REQUIRED)
tessera_module(
  device_setup
  SOURCES capability_report.cpp
          core.cpp
          draw_claim.cpp
          presentation.cpp
          queries.cpp
          registry.cpp
          textures.cpp
  LINK nlohmann_json::nlohmann_json)
