tessera_module(
  sprites HOT
  SOURCES binning.cpp blend_recipe.cpp outline.cpp projection.cpp scene_builder.cpp silhouette.cpp
          sprite_renderer.cpp test_planes.cpp texture_cache.cpp
  SIMD culling.cpp opacity.cpp painting.cpp placement.cpp shading.cpp)
