// libFuzzer's entry points. `fuzzer --target=NAME FOLDER` fuzzes, `--target=NAME --seeds=FOLDER` writes its seeds, and
// with no target it lists them.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>

#include "base/files.hpp"
#include "fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

namespace tessera::fuzz {
namespace {

using Random = std::minstd_rand;

const Target* chosen = nullptr;

/// Gives a number an awkward value, or replaces one quoted string with another.
void MutateText(std::string& text, Random& random) {
    static constexpr std::array kNumbers{"0",     "1",        "2",          "3",     "4",    "5",
                                         "6",     "-1",       "7",          "255",   "5121", "5125",
                                         "65536", "16777215", "2147483647", "1e-40", "1e39", "0.5"};
    const auto stringAfter = [&](std::size_t from) {
        const std::size_t first = std::min(text.find('"', from), text.size());
        return std::pair(first, text.find('"', first + 1) - first);
    };
    const std::size_t place = random() % text.size(), digit = text.find_first_of("0123456789", place);
    if (digit != std::string::npos && random() % 4 != 0) {
        const std::size_t first = text.find_last_not_of("0123456789", digit) + 1;
        text.replace(first, text.find_first_not_of("0123456789.", digit) - first, kNumbers[random() % kNumbers.size()]);
        return;
    }
    const auto [to, toLength] = stringAfter(text.find_first_of(",{:= ", place));
    const auto [from, fromLength] = stringAfter(text.find_first_of(",{:= ", random() % text.size()));
    text.replace(to, toLength, text.substr(from, fromLength));
}

/// Changes, moves or removes one instruction, so that many results pass the validator.
void MutateSpirv(std::string& bytes, Random& random) {
    static constexpr std::array kLiterals{0U,      1U,       2U,          3U,          4U,          17U,        64U,
                                          0xFFFFU, 1U << 20, 0x7FFFFFFFU, 0x80000000U, 0x7F800000U, 0xFFFFFFFFU};
    std::vector<std::uint32_t> words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), words.size() * 4);
    std::vector<std::span<std::uint32_t>> instructions;
    for (std::size_t at = 5; at < words.size() && words[at] >> 16 > 0 && at + (words[at] >> 16) <= words.size();
         at += instructions.back().size())
        instructions.emplace_back(&words[at], words[at] >> 16);
    if (instructions.empty()) return;

    const std::size_t index = random() % instructions.size();
    const std::span one = instructions[index], other = instructions[random() % instructions.size()];
    const std::span earlier = instructions[index - std::min<std::size_t>(index, random() % 12)];
    std::uint32_t& operand = one[one.size() - 1 - random() % std::max<std::size_t>(1, one.size() - 1)];
    switch (random() % 8) {
        case 0: operand = kLiterals[random() % kLiterals.size()]; break;
        case 1: operand += random() % 9 - 4; break;
        case 2: operand = other[random() % other.size()]; break;
        case 3: one[0] += random() % 17 - 8; break;
        case 4: std::rotate(earlier.data(), one.data(), one.data() + one.size()); break;
        case 5: {
            const auto first = words.begin() + (one.data() - words.data());
            words.erase(first, first + std::ssize(one));
            break;
        }
        default: operand = earlier[std::min<std::size_t>(2, earlier.size() - 1)];
    }
    bytes = AsChars(std::as_bytes(std::span(words)));
}

}  // namespace
}  // namespace tessera::fuzz

using namespace tessera;
using namespace tessera::fuzz;

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    const auto option = [&](std::string_view prefix) -> std::string_view {
        for (const std::string_view argument : std::span(*arguments, *count))
            if (argument.starts_with(prefix)) return argument.substr(prefix.size());
        return {};
    };
    const auto found = std::ranges::find(Targets(), option("--target="), &Target::name);
    if (found == Targets().end()) {
        for (const Target& target : Targets()) fmt::print("{}\n", target.name);
        std::exit(option("--target=").empty() ? 0 : 2);
    }
    chosen = &*found;
    if (const std::filesystem::path folder = option("--seeds="); !folder.empty()) {
        std::filesystem::create_directories(folder);
        for (int number = 0; const ByteVector& seed : chosen->seeds())
            WriteFile(folder / fmt::format("seed-{}", ++number), seed);
        std::exit(0);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        chosen->run(std::as_bytes(std::span(data, size)));
    } catch (const Error& error) {
        // No message may carry a file's control characters to a terminal.
        const auto isControl = [](unsigned char letter) { return letter < ' ' && letter != '\n'; };
        if (std::ranges::any_of(std::string_view(error.what()), isControl)) throw;
    }
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t maxSize,
                                               unsigned seed) {
    Random random(seed);
    const bool structured = chosen->shape == Shape::Text || chosen->shape == Shape::Spirv;
    if (structured && size >= 4 && random() % 4 != 0) {
        std::string text(data, data + size);
        (chosen->shape == Shape::Text ? MutateText : MutateSpirv)(text, random);
        return text.copy(reinterpret_cast<char*>(data), maxSize);
    }
    size = LLVMFuzzerMutate(data, size, maxSize);
    constexpr std::size_t kXnbSizeAt = 6;
    if (const auto stated = std::uint32_t(size); chosen->shape == Shape::Xnb && size >= 10 && random() % 16 != 0)
        std::memcpy(data + kXnbSizeAt, &stated, sizeof stated);
    return size;
}
