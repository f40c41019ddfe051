// What has been loaded, by file and type.
#pragma once

#include <any>
#include <filesystem>
#include <map>
#include <typeindex>

namespace tessera::content {

class AssetCache {
public:
    template <class Asset, class Load>
    Asset Get(const std::filesystem::path& path, Load&& load) {
        const Key key(path.lexically_normal(), typeid(Asset));
        if (const auto found = assets_.find(key); found != assets_.end()) {
            const auto& asset = std::any_cast<const Asset&>(found->second);
            if (!IsDisposed(asset)) return asset;
        }
        Asset asset = load();
        assets_.insert_or_assign(key, std::any(asset));
        return asset;
    }

private:
    using Key = std::pair<std::filesystem::path, std::type_index>;

    static bool IsDisposed(const auto& asset) {
        if constexpr (requires { asset.IsDisposed(); }) return asset.IsDisposed();
        return false;
    }

    std::map<Key, std::any> assets_;
};

}  // namespace tessera::content
