#include "content/xnb/assets.hpp"
#include "content/xnb/reader.hpp"

namespace tessera::content::xnb {

CompiledEffect LoadEffect(GraphicsDevice& device, const std::filesystem::path& path) {
    return LoadFile(path, [&](Bytes file) {
        if (!IsXnb(file)) return CompiledEffect(device, file);
        Reader reader(file);
        reader.Expect("Effect");
        const Bytes binary = reader.Take(reader.ReadCount());
        if (AsChars(binary).starts_with("MGFX"))
            Fail<LoadError>("it holds a MonoGame effect; only XNA's and FNA's are supported");
        return CompiledEffect(device, binary);
    });
}

}  // namespace tessera::content::xnb
