// Which other files a model or font may name.
#pragma once

#include <filesystem>

namespace tessera {

struct ReferenceOptions {
    /// References, and any links on their way, must stay inside this. By default it is the file's own folder. A file
    /// given from memory counts as lying here, and with no folder can refer to nothing.
    std::filesystem::path folder{};
    /// Lifts that limit, for files that you trust.
    bool allowOutside = false;
};

}  // namespace tessera
