#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "shader/jit_code.hpp"

namespace tessera::shader::jit {
namespace {

/// How far ahead an instruction may be taken from.
constexpr std::size_t kWindow = 256;
/// How many values may be waiting for that to happen. It is more than there are registers, since a trip to the stack
/// costs less than a stall, and next to nothing in code that waits for the divider.
constexpr int kMostLive = 30, kMostLiveWhileDividing = 40;
/// Time is counted in instructions, of which so many start in a cycle.
constexpr int kIssueWidth = 3;

/// In cycles, roughly as on Zen 3 and Skylake.
struct Cost {
    int latency = 1;
    /// For how long it has the one divider.
    int dividing = 0;
};

Cost CostOf(const Instruction& in) {
    using enum x86::Inst::Id;
    switch (in.id) {
        case kIdVdivps: return {11, 3};
        case kIdVsqrtps: return {15, 5};
        case kIdVaddps:
        case kIdVsubps:
        case kIdVmulps:
        case kIdVpmulld:
        case kIdVpmuludq:
        case kIdVroundps:
        case kIdVcvtdq2ps:
        case kIdVcvttps2dq: return {3};
        default: return {};
    }
}

/// Orders instructions that have no control flow among them, by playing them through a simple model of a CPU.
class Block {
public:
    explicit Block(std::span<const Instruction> instructions) {
        for (const Instruction& in : instructions) Add(in);
        int dividing = 0;
        for (const Item& item : items_) dividing += kIssueWidth * item.cost.dividing;
        if (dividing > std::ssize(items_)) mostLive_ = kMostLiveWhileDividing;
    }

    void WriteInOrder(std::span<Instruction> ordered) {
        for (Instruction& next : ordered) {
            const auto chosen = Choose();
            Item& item = items_[*chosen];
            unblocked_.erase(chosen);
            Issue(item);
            next = item.instruction;
        }
    }

private:
    struct Item {
        Instruction instruction;
        Cost cost;
        /// Those that must come later, and those whose registers it reads.
        std::vector<std::size_t> followers{}, sources{};
        int blockers = 0, readsLeft = 0, readyAt = 0;
    };

    struct Place {
        std::optional<std::size_t> writer;
        std::vector<std::size_t> readers;
    };

    using Position = std::vector<std::size_t>::iterator;

    void Add(const Instruction& in) {
        const std::size_t index = items_.size();
        Item& item = items_.emplace_back(Item{in, CostOf(in)});
        const auto follow = [&](std::optional<std::size_t> earlier) {
            if (!earlier || earlier == index) return;
            items_[*earlier].followers.push_back(index);
            ++item.blockers;
        };
        for (const Vector source : in.sources) {
            if (source.kind == Vector::Kind::None || source.kind == Vector::Kind::Constant) continue;
            Place& place = places_[source];
            follow(place.writer);
            place.readers.push_back(index);
            if (!source.IsRegister() || !place.writer) continue;
            item.sources.push_back(*place.writer);
            ++items_[*place.writer].readsLeft;
        }
        Place& written = places_[in.result];
        follow(written.writer);
        std::ranges::for_each(written.readers, follow);
        written = {index, {}};
        if (item.blockers == 0) unblocked_.push_back(index);
    }

    int StartOf(const Item& item) const { return std::max(item.readyAt, item.cost.dividing ? dividerFreeAt_ : 0); }

    bool FreesRegister(const Item& item) const {
        return std::ranges::any_of(item.sources, [&](std::size_t source) {
            return items_[source].readsLeft == std::ranges::count(item.sources, source);
        });
    }

    /// The first that need not wait, or else the one that waits least.
    Position Choose() {
        auto best = unblocked_.begin();
        for (auto at = best; at != unblocked_.end() && *at < unblocked_.front() + kWindow; ++at) {
            if (StartOf(items_[*best]) <= now_) break;
            const Item& item = items_[*at];
            if (StartOf(item) < StartOf(items_[*best]) && (live_ < mostLive_ || FreesRegister(item))) best = at;
        }
        return best;
    }

    void Issue(const Item& item) {
        now_ = std::max(now_, StartOf(item));
        if (item.cost.dividing) dividerFreeAt_ = now_ + kIssueWidth * item.cost.dividing;
        for (const std::size_t follower : item.followers) {
            Item& next = items_[follower];
            next.readyAt = std::max(next.readyAt, now_ + kIssueWidth * item.cost.latency);
            if (--next.blockers == 0) unblocked_.insert(std::ranges::lower_bound(unblocked_, follower), follower);
        }
        for (const std::size_t source : item.sources) live_ -= int(--items_[source].readsLeft == 0);
        live_ += int(item.readsLeft > 0);
        ++now_;
    }

    std::vector<Item> items_;
    std::map<Vector, Place> places_;
    /// Rising.
    std::vector<std::size_t> unblocked_;
    int now_ = 0, dividerFreeAt_ = 0, live_ = 0, mostLive_ = kMostLive;
};

}  // namespace

void Reorder(Code& code) {
    for (auto first = code.instructions.begin(), end = code.instructions.end(); first != end;) {
        const auto last = std::find_if(first, end, std::mem_fn(&Instruction::IsControl));
        Block({first, last}).WriteInOrder({first, last});
        first = last == end ? end : last + 1;
    }
}

}  // namespace tessera::shader::jit
