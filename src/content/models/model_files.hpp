// Model's files: picks the format.
#pragma once

#include "base/byte_reader.hpp"
#include "content/asset_cache.hpp"
#include "tessera/model.hpp"

namespace tessera::content {

/// `path` is where `file` came from, or empty.
Model DecodeModel(GraphicsDevice& device, Bytes file, const std::filesystem::path& path,
                  const ModelLoadOptions& options, AssetCache& cache);

}  // namespace tessera::content
