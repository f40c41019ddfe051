tessera_module(
  sprites HOT
  SOURCES blend_recipe.cpp scene_builder.cpp sprite_renderer.cpp
  SIMD culling.cpp opacity.cpp painting.cpp placement.cpp shading.cpp)
