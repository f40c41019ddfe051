#include "shader/stretches.hpp"

#include <algorithm>

namespace tessera::shader {
namespace {

class Cutter {
public:
    Cutter(const Schedule& schedule, const std::function<bool(Value)>& leftOut)
        : inMemory(schedule.rates.size()), schedule_(schedule), leftOut_(leftOut), owners_(inMemory.size()) {}

    void Cut(Steps& steps) {
        Steps cut;
        for (Step& step : steps) {
            if (step.kind == Step::Kind::LeaveUnless || NeedsWholeBatch(step)) {
                Touch(step, kWholeBatch);
                Cut(step.body);
                cut.push_back(std::move(step));
                continue;
            }
            if (cut.empty() || cut.back().kind != Step::Kind::Stretch)
                cut.push_back({Step::Kind::Stretch, ++stretches_});
            Touch(step, stretches_);
            ForEachStep(step.body, [&](const Step& inner) { Touch(inner, stretches_); });
            cut.back().body.push_back(std::move(step));
        }
        steps = std::move(cut);
    }

    std::vector<bool> inMemory;

private:
    static constexpr int kUntouched = 0, kWholeBatch = -1;

    bool NeedsWholeBatch(const Step& step) const {
        if (step.kind != Step::Kind::Compute)
            return std::ranges::any_of(step.body, [&](const Step& inner) { return NeedsWholeBatch(inner); });
        const Op op = schedule_.ir[step.value].op;
        return IsCall(op) || op == Op::Barrier || (leftOut_ && leftOut_(step.value));
    }

    void Touch(const Step& step, int owner) {
        for (const auto& values : {schedule_.Reads(step), schedule_.Writes(step)}) {
            for (const Value value : values) {
                int& known = owners_[std::size_t(value)];
                if (owner == kWholeBatch || (known != kUntouched && known != owner))
                    inMemory[std::size_t(value)] = true;
                known = owner;
            }
        }
    }

    const Schedule& schedule_;
    const std::function<bool(Value)>& leftOut_;
    std::vector<int> owners_;
    int stretches_ = 0;
};

}  // namespace

std::vector<bool> CutIntoStretches(Schedule& schedule, const std::function<bool(Value)>& leftOut) {
    Cutter cutter(schedule, leftOut);
    cutter.Cut(schedule.run);
    return std::move(cutter.inMemory);
}

bool HasLoop(const Steps& steps) {
    return std::ranges::any_of(steps,
                               [](const Step& step) { return step.kind == Step::Kind::Loop || HasLoop(step.body); });
}

}  // namespace tessera::shader
