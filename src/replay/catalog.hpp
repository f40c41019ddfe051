// The resources that a capture has made so far, each checked as a device would check it.
#pragma once

#include <map>

#include "capture/records.hpp"
#include "device/resources.hpp"
#include "device/rules.hpp"
#include "frame/renderer.hpp"

namespace tessera::replay {

/// Throws LoadError with `problem` unless `holds`.
inline void Expect(bool holds, std::string_view problem) {
    if (!holds) throw LoadError(std::string(problem));
}

class Catalog {
public:
    Catalog(const device::Rules& rules, std::uint64_t maxBytes) : rules_(rules), bytesLeft_(maxBytes) {}

    void Add(const capture::NewTexture& record);
    void Add(const capture::NewBuffer& record);
    const frame::ProgramDesc& Add(const capture::NewProgram& record);
    /// A query exists from its first use, and is either a count or a timestamp for all its life.
    void UseQuery(frame::QueryId id, bool isTimestamp);
    /// False for a query that no frame has named.
    bool Remove(const frame::ResourceId& id);

    // Each throws LoadError unless the resource exists.

    const device::TextureState& operator[](frame::TextureId id) const { return *Find(textures_, id); }
    const frame::BufferDesc& operator[](frame::BufferId id) const { return Find(buffers_, id); }
    const frame::ProgramDesc& operator[](frame::ProgramId id) const { return Find(programs_, id); }
    /// Also throws unless the region lies in one of its colour levels.
    const device::TextureState& operator[](const frame::TextureRegion& region) const;

private:
    /// By index: the generation, and the resource.
    template <class T>
    using Table = std::map<std::uint32_t, std::pair<std::uint32_t, T>>;

    template <class T, class Tag>
    static const T& Find(const Table<T>& table, frame::Id<Tag> id) {
        const auto found = table.find(id.index);
        Expect(found != table.end() && found->second.first == id.generation, "it names a resource that does not exist");
        return found->second.second;
    }
    template <class T, class Tag>
    const T& Insert(Table<T>& table, frame::Id<Tag> id, T resource);
    void Charge(std::uint64_t bytes);

    const device::Rules& rules_;
    std::uint64_t bytesLeft_, resourcesSeen_ = 0;
    Table<std::unique_ptr<device::TextureState>> textures_;
    Table<frame::BufferDesc> buffers_;
    Table<frame::ProgramDesc> programs_;
    Table<bool> queries_;
};

}  // namespace tessera::replay
