// Gives out the sixteen registers in one walk over the code. When they run out, the value that is needed last goes to
// the stack, from where most instructions can read it for nothing.
#include <algorithm>
#include <climits>
#include <map>

#include "shader/jit_code.hpp"

namespace tessera::shader::jit {
namespace {

using Kind = Instruction::Kind;
/// The number of a virtual register.
using Name = std::uint32_t;

/// One instruction has at most two operands loaded for it.
constexpr int kRegisters = 16, kMostLoaded = 2, kNever = INT_MAX;
constexpr Name kNobody = ~Name{0};

// The general registers each have one job.
constexpr x86::Gp kFrame = x86::rsi, kSpare = x86::rax, kConstants = x86::rdi, kGroups = x86::r9, kBytesLeft = x86::r11;
constexpr x86::Gp kTurnsLeft = x86::ebx, kTurnsAllowed = x86::r12d;
constexpr std::array kRowBases{kScratchBase, kInputBase, kOutputBase};

x86::Gp RowPointer(RowBase base) { return base == kScratchBase ? x86::rcx : base == kInputBase ? x86::rdx : x86::r8; }
x86::Mem BaseInFrame(RowBase base) {
    return x86::qword_ptr(kFrame, int(offsetof(RowFrame, bases) + base * sizeof(void*)));
}

/// Where each virtual register is read and written.
class Lifetimes {
public:
    explicit Lifetimes(const Code& code) : lives_(code.registers) {
        std::vector<OpenLoop> loops;
        for (int at = 0; const Instruction& in : code.instructions) {
            for (const Vector source : in.sources)
                if (source.IsRegister()) Touch(source.id, {at, true}, loops);
            if (in.result.IsRegister()) Touch(in.result.id, {at, false}, loops);
            if (in.kind == Kind::Loop) loops.push_back({at});
            if (in.kind == Kind::Leave) loops.back().leave = at;
            if (in.kind == Kind::Repeat) {
                const OpenLoop loop = std::move(loops.back());
                loops.pop_back();
                for (const Name name : loop.outsiders) Touch(name, {at, true}, loops);
                loops_[loop.start] = {loop.leave, at};
            }
            ++at;
        }
        // What a loop carries round may be read after it, as it was when the loop was left.
        for (Life& life : lives_) {
            if (!life.carriedBy) continue;
            const auto [leave, repeat] = loops_[*life.carriedBy];
            if (life.events.back().at > repeat) life.events.insert(After(life, leave), {leave, true});
        }
    }

    int Birth(Name name) const { return lives_[name].events.front().at; }
    int Death(Name name) const { return lives_[name].events.back().at; }
    bool IsCarriedBy(Name name, int loop) const { return lives_[name].carriedBy == loop; }

    /// No fewer than the most that are needed at once.
    int MostAlive() const {
        std::map<int, int> changes;
        for (const Life& life : lives_) {
            if (life.events.empty()) continue;
            ++changes[life.events.front().at];
            --changes[std::max(life.events.back().at, life.events.front().at + 1)];
        }
        int alive = 0, most = 0;
        for (const auto& [at, change] : changes) most = std::max(most, alive += change);
        return most;
    }

    /// Where what it holds after instruction `at` is read next, or kNever.
    int NextRead(Name name, int at) const {
        const auto next = After(lives_[name], at);
        return next != lives_[name].events.end() && next->reads ? next->at : kNever;
    }

private:
    struct Event {
        int at;
        bool reads;
    };

    struct Life {
        std::vector<Event> events;
        /// The start of the loop that writes it again.
        std::optional<int> carriedBy;
    };

    struct OpenLoop {
        int start, leave = 0;
        /// Those from before the loop that it touches, and which the next turn needs too.
        std::vector<Name> outsiders{};
    };

    static std::vector<Event>::const_iterator After(const Life& life, int at) {
        return std::ranges::upper_bound(life.events, at, {}, &Event::at);
    }

    void Touch(Name name, Event event, std::vector<OpenLoop>& loops) {
        Life& life = lives_[name];
        for (OpenLoop& loop : loops) {
            if (life.events.empty() || Birth(name) > loop.start) continue;
            if (Death(name) < loop.start) loop.outsiders.push_back(name);
            if (!event.reads) life.carriedBy = loop.start;
        }
        life.events.push_back(event);
    }

    std::vector<Life> lives_;
    /// From a loop's start to its Leave and its Repeat.
    std::map<int, std::pair<int, int>> loops_;
};

/// What each real register holds. Any other value that is still needed is in its slot on the stack.
struct Held {
    Name name = kNobody;
    bool onStack = false;

    bool operator==(const Held&) const = default;
};
using Registers = std::array<Held, kRegisters>;

std::optional<int> Find(const Registers& registers, Name name) {
    const auto found = std::ranges::find(registers, name, &Held::name);
    return found == registers.end() ? std::nullopt : std::optional(int(found - registers.begin()));
}

/// Of the vectors in memory that are the same for every group, the `count` that are read most.
std::vector<Vector> MostRead(const Code& code, int count) {
    constexpr int kTurns = 8;
    std::map<Vector, int> reads;
    for (int loops = 0; const Instruction& in : code.instructions) {
        loops += int(in.kind == Kind::Loop) - int(in.kind == Kind::Repeat);
        for (const Vector source : in.sources)
            if (source.kind == Vector::Kind::Constant || source.kind == Vector::Kind::Group)
                reads[source] += 1 + kTurns * loops;
    }
    std::vector<Vector> vectors;
    vectors.reserve(reads.size());
    for (const auto& [vector, times] : reads) vectors.push_back(vector);
    std::ranges::stable_sort(vectors, std::greater(), [&](Vector vector) { return reads[vector]; });
    vectors.resize(std::size_t(std::clamp(count, 0, int(vectors.size()))));
    return vectors;
}

class BodyWriter {
public:
    BodyWriter(const Code& code, x86::Assembler& assembler, const asmjit::Label& outOfTurns)
        : as_(assembler),
          outOfTurns_(outOfTurns),
          lives_(code),
          slots_(code.registers),
          copiedTo_(code.registers, kNobody),
          kept_(MostRead(code, kRegisters - kMostLoaded - lives_.MostAlive())) {
        for (const Instruction& in : code.instructions)
            if (in.kind == Kind::Copy && in.result.IsRegister() && in.sources[0].IsRegister())
                copiedTo_[in.sources[0].id] = in.result.id;
        for (const Instruction& in : code.instructions) {
            Write(in);
            ++at_;
        }
    }

    /// Goes before the first group.
    void LoadKept() {
        int real = kRegisters;
        for (const Vector vector : std::exchange(kept_, {})) Move(x86::ymm(--real), Where(vector));
    }

    int StackBytes() const { return int(slotOwners_.size()) * kVectorBytes; }
    const std::vector<std::uint32_t>& Constants() const { return constants_; }

private:
    /// An If or a Loop that has not ended.
    struct Scope {
        int start;
        asmjit::Label again, past;
        /// At its start, and where a loop is left.
        Registers entered, left{};
    };

    // ---- Memory

    x86::Mem SlotOf(Name name) {
        std::optional<int>& slot = slots_[name];
        if (!slot) {
            // Sorted so that the one that is free soonest comes first.
            const bool reuse = !slotOwners_.empty() && slotOwners_.begin()->first < at_;
            slot = reuse ? slotOwners_.extract(slotOwners_.begin()).mapped() : int(slotOwners_.size());
            slotOwners_.emplace(lives_.Death(name), *slot);
        }
        return x86::ymmword_ptr(x86::rsp, *slot * kVectorBytes);
    }

    asmjit::Operand Where(Vector vector) {
        if (const auto kept = std::ranges::find(kept_, vector); kept != kept_.end())
            return x86::ymm(kRegisters - 1 - int(kept - kept_.begin()));
        if (vector.kind == Vector::Kind::Row) return x86::ymmword_ptr(RowPointer(vector.base), int(vector.id));
        if (vector.kind == Vector::Kind::Group) return x86::ymmword_ptr(kGroups, int(vector.id));
        if (vector.kind == Vector::Kind::Constant) {
            const auto [entry, added] = constantPlaces_.try_emplace(vector.id, int(constants_.size()) * kVectorBytes);
            if (added) constants_.push_back(vector.id);
            return x86::ymmword_ptr(kConstants, entry->second);
        }
        if (const auto real = Find(held_, vector.id)) return x86::ymm(*real);
        return SlotOf(vector.id);
    }

    void Move(const asmjit::Operand& to, const asmjit::Operand& from) { as_.emit(x86::Inst::kIdVmovaps, to, from); }

    void Save(int real) {
        if (!std::exchange(held_[real].onStack, true)) Move(SlotOf(held_[real].name), x86::ymm(real));
    }

    // ---- Registers

    /// Empties one that is not `busy`, a mask.
    int Take(unsigned busy, Name forName = kNobody) {
        const auto isFree = [&](int real) { return held_[real].name == kNobody && !(busy >> real & 1); };
        // A loop's next value had better be made where the loop starts with it.
        for (const Scope& scope : scopes_)
            if (forName != kNobody && copiedTo_[forName] != kNobody)
                if (const auto real = Find(scope.entered, copiedTo_[forName]); real && isFree(*real)) return *real;
        int victim = 0, latest = -1;
        for (int real = 0; real < kRegisters - std::ssize(kept_); ++real) {
            if (isFree(real)) return real;
            if (busy >> real & 1) continue;
            const int next = lives_.NextRead(held_[real].name, at_ - 1);
            if (next > latest) victim = real, latest = next;
        }
        Save(victim);
        held_[victim] = {};
        return victim;
    }

    x86::Ymm Load(Vector vector, unsigned& busy) {
        const asmjit::Operand from = Where(vector);
        const int real = from.isReg() ? int(from.id()) : Take(busy);
        if (!from.isReg()) {
            Move(x86::ymm(real), from);
            if (vector.IsRegister()) held_[real] = {vector.id, true};
        }
        busy |= 1U << real;
        return x86::ymm(real);
    }

    void ForgetDead() {
        for (Held& held : held_)
            if (held.name != kNobody && lives_.NextRead(held.name, at_) == kNever) held = {};
    }

    /// An instruction reads its sources before it writes, so this may give one of their registers.
    x86::Ymm Define(Name name) {
        ForgetDead();
        const int real = Take(0, name);
        if (lives_.NextRead(name, at_) != kNever) held_[real] = {name};
        return x86::ymm(real);
    }

    /// Rearranges the registers for a jump to where they are `wanted`. Only values from before `born` go along.
    void Conform(const Registers& wanted, int born) {
        for (int real = 0; real < kRegisters; ++real) {
            const Name name = held_[real].name;
            if (name == kNobody) continue;
            const auto target = Find(wanted, name);
            const bool needed = lives_.Birth(name) < born && lives_.Death(name) >= at_;
            if (needed && (!target || wanted[*target].onStack)) Save(real);
            if (!target) held_[real] = {};
        }
        const auto isPending = [&](int real) {
            return wanted[real].name != kNobody && held_[real].name != wanted[real].name;
        };
        for (;;) {
            std::optional<int> next;
            for (int real = 0; real < kRegisters; ++real)
                if (isPending(real) && (!next || held_[real].name == kNobody)) next = real;
            if (!next) break;
            // If it is not free, the moves form a ring.
            if (held_[*next].name != kNobody) Save(*next);
            const Name name = wanted[*next].name;
            const x86::Ymm to = x86::ymm(*next);
            if (lives_.Birth(name) < born) Move(to, Where({.kind = Vector::Kind::Register, .id = name}));
            else as_.vxorps(to, to, to);
            if (const auto from = Find(held_, name)) held_[*from] = {};
            held_[*next] = wanted[*next];
        }
        held_ = wanted;
    }

    // ---- Instructions

    void Compute(const Instruction& in) {
        std::array<Vector, 3> sources = in.sources;
        const auto isHeld = [&](Vector source) { return source.IsRegister() && Find(held_, source.id); };
        if (in.commutes && Where(sources[0]).isMem() && Where(sources[1]).isReg()) std::swap(sources[0], sources[1]);
        const std::size_t count = sources.size() - std::size_t(std::ranges::count(sources, Vector{}));
        // One operand can be in memory. A shift by a number has that form only in AVX-512.
        const bool shifts =
            in.id == x86::Inst::kIdVpslld || in.id == x86::Inst::kIdVpsrld || in.id == x86::Inst::kIdVpsrad;
        const std::size_t flexible = shifts ? count : std::min<std::size_t>(count - 1, 1);

        unsigned busy = 0;
        for (const Vector source : sources)
            if (isHeld(source)) busy |= 1U << *Find(held_, source.id);
        std::array<asmjit::Operand, 5> operands;
        for (std::size_t index = 0; index < count; ++index)
            if (index != flexible) operands[1 + index] = Load(sources[index], busy);
        if (flexible < count) operands[1 + flexible] = Where(sources[flexible]);
        if (in.immediate) operands[1 + count] = asmjit::Imm(*in.immediate);
        operands[0] = Define(in.result.id);
        as_.emitOpArray(in.id, operands.data(), 1 + count + std::size_t(in.immediate.has_value()));
    }

    void Copy(Vector to, Vector from) {
        if (!to.IsRegister()) {
            unsigned busy = 0;
            Move(Where(to), Load(from, busy));
            return ForgetDead();
        }
        const asmjit::Operand source = Where(from);
        if (from.IsRegister() && source.isReg() && lives_.NextRead(from.id, at_) == kNever) {
            held_[source.id()] = {to.id};
            return ForgetDead();
        }
        Move(Define(to.id), source);
    }

    void Lookup(const Instruction& in) {
        const asmjit::Operand offset = Where(in.sources[0]);
        if (offset.isReg()) as_.vmovd(kSpare.r32(), x86::xmm(offset.id()));
        else as_.mov(kSpare.r32(), offset.as<x86::Mem>().cloneResized(4));
        as_.add(kSpare, BaseInFrame(in.array));
        as_.vbroadcastss(Define(in.result.id), x86::dword_ptr(kSpare, int(in.immediate.value_or(0))));
    }

    void JumpOnSigns(const Instruction& in, const asmjit::Label& target) {
        unsigned busy = 0;
        as_.vmovmskps(kSpare.r32(), Load(in.sources[0], busy));
        as_.cmp(kSpare.r32(), in.immediate.value_or(0));
        as_.je(target);
    }

    void EndIf(const Scope& scope) {
        // The way round the body is the one that rearranges the registers, since it has time to spare.
        const Registers afterBody = std::exchange(held_, scope.entered);
        ForgetDead();
        if (held_ != afterBody) as_.jmp(scope.again);
        as_.bind(scope.past);
        Conform(afterBody, scope.start);
        as_.bind(scope.again);
    }

    void Loop() {
        for (int real = 0; real < kRegisters; ++real) {
            if (held_[real].name == kNobody) continue;
            if (lives_.IsCarriedBy(held_[real].name, at_)) {
                held_[real].onStack = false;
            } else {
                Save(real);
                held_[real] = {};
            }
        }
        scopes_.push_back({at_, as_.newLabel(), as_.newLabel(), held_});
        as_.bind(scopes_.back().again);
    }

    void Write(const Instruction& in) {
        switch (in.kind) {
            case Kind::Compute: return Compute(in);
            case Kind::Copy: return Copy(in.result, in.sources[0]);
            case Kind::Lookup: return Lookup(in);
            case Kind::Loop: return Loop();
            case Kind::If: {
                const asmjit::Label past = as_.newLabel();
                JumpOnSigns(in, past);
                ForgetDead();
                return scopes_.push_back({at_, as_.newLabel(), past, held_});
            }
            case Kind::Leave:
                JumpOnSigns(in, scopes_.back().past);
                scopes_.back().left = held_;
                ForgetDead();
                as_.dec(kTurnsLeft);
                as_.jz(outOfTurns_);
                return;
            case Kind::EndIf: EndIf(scopes_.back()); break;
            case Kind::Repeat:
                Conform(scopes_.back().entered, scopes_.back().start);
                as_.jmp(scopes_.back().again);
                as_.bind(scopes_.back().past);
                held_ = scopes_.back().left;
                ForgetDead();
                break;
        }
        scopes_.pop_back();
    }

    x86::Assembler& as_;
    asmjit::Label outOfTurns_;
    Lifetimes lives_;
    int at_ = 0;
    Registers held_{};
    std::vector<Scope> scopes_;
    std::vector<std::optional<int>> slots_;
    /// From the death of each slot's owner to the slot.
    std::multimap<int, int> slotOwners_;
    std::vector<Name> copiedTo_;
    /// These stay in the last registers, which nothing else needs. Short stretches are otherwise limited by their
    /// loads.
    std::vector<Vector> kept_;
    std::vector<std::uint32_t> constants_;
    std::map<std::uint32_t, int> constantPlaces_;
};

}  // namespace

void Assemble(const Code& code, x86::Assembler& as) {
    const bool loops = std::ranges::count(code.instructions, Kind::Loop, &Instruction::kind) != 0;
    const asmjit::Label enter = as.newLabel(), nextGroup = as.newLabel(), outOfTurns = as.newLabel();
    const asmjit::Label constants = as.newLabel();
    const x86::Mem counter = x86::dword_ptr(kSpare);
    const auto findCounter = [&] { as.mov(kSpare, x86::ptr(kFrame, offsetof(RowFrame, turnsLeft))); };

    // The prologue comes last, when the size of the stack is known.
    as.jmp(enter);
    as.align(asmjit::AlignMode::kCode, 32);
    as.bind(nextGroup);
    if (loops) as.mov(kTurnsLeft, kTurnsAllowed);
    BodyWriter body(code, as, outOfTurns);
    if (loops) {
        // The batch is charged for the group that takes the most turns.
        findCounter();
        as.cmp(kTurnsLeft, counter);
        as.cmova(kTurnsLeft, counter);
        as.mov(counter, kTurnsLeft);
    }
    for (const RowBase base : kRowBases) as.add(RowPointer(base), kGroupBytes);
    as.sub(kBytesLeft, kGroupBytes);
    as.jnz(nextGroup);

    asmjit::FuncDetail signature;
    signature.init(asmjit::FuncSignatureT<void, const void*, const void*>(), as.environment());
    asmjit::FuncFrame frame;
    frame.init(signature);
    frame.setAvxEnabled();
    frame.setAvxCleanup();
    frame.setDirtyRegs(asmjit::RegGroup::kVec, (1U << kRegisters) - 1);
    frame.addDirtyRegs(kFrame, kConstants);
    if (loops) frame.addDirtyRegs(kTurnsLeft, kTurnsAllowed);
    if (body.StackBytes() > 0) {
        frame.setLocalStackSize(std::uint32_t(body.StackBytes()));
        frame.setLocalStackAlignment(kVectorBytes);
    }
    asmjit::FuncArgsAssignment arguments(&signature);
    arguments.assignReg(1, kFrame);
    arguments.updateFuncFrame(frame);
    frame.finalize();
    as.emitEpilog(frame);

    as.bind(outOfTurns);
    findCounter();
    as.mov(counter, 0);
    as.emitEpilog(frame);

    as.bind(enter);
    as.emitProlog(frame);
    as.emitArgsAssignment(frame, arguments);
    as.mov(kBytesLeft, x86::ptr(kFrame, offsetof(RowFrame, bytes)));
    for (const RowBase base : kRowBases) as.mov(RowPointer(base), BaseInFrame(base));
    as.mov(kGroups, BaseInFrame(kScratchBase));
    as.lea(kConstants, x86::ptr(constants));
    body.LoadKept();
    if (loops) {
        findCounter();
        as.mov(kTurnsAllowed, counter);
    }
    as.jmp(nextGroup);

    as.align(asmjit::AlignMode::kData, kVectorBytes);
    as.bind(constants);
    for (const std::uint32_t bits : body.Constants()) as.embedUInt32(bits, kVectorBytes / 4);
}

}  // namespace tessera::shader::jit
