// Writes random fragment shaders, full of divergent control flow, whose results are exact on every implementation.
#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

namespace tessera::test {

/// The shader reads gl_FragCoord and `uniform uvec4 numbers[4]`, and writes a hash of its state as four bytes.
class RandomShader {
public:
    explicit RandomShader(unsigned seed) : random_(seed) {
        text_ = R"(#version 450
layout(location = 0) out vec4 result;
uniform uvec4 numbers[4];
const uint table[7] = uint[](3u, 1u, 4u, 15u, 92u, 65u, 35u);
struct Pair { uint first; uvec3 rest; };
uint small[5], large[70];
Pair pairs[2];
)";
        for (const int count = Below(3); functions_ < count; ++functions_) {
            text_ += fmt::format("uint f{}(inout uint a, uint b) {{\nuint c = b + 1u, d = numbers[1].x;\n", functions_);
            text_ += Block(2, "return a + c;");
            text_ += fmt::format("return {};\n}}\n", Number(2));
        }
        text_ += R"(void main() {
uint a = uint(gl_FragCoord.x), b = uint(gl_FragCoord.y), c = numbers[0].x, d = 5u;
small = uint[](a, b, c, 1u, 2u);
for (int i = 0; i < 70; ++i) large[i] = a + uint(i);
pairs = Pair[](Pair(a, uvec3(b)), Pair(1u, numbers[2].xyz));
result = unpackUnorm4x8(a * 77u + b);
)";
        for (int part = 0; part < 2; ++part)
            text_ += Block(3, "{ result = unpackUnorm4x8(a + 3u * b + 5u * c); return; }");
        text_ += R"(uint hash = ((a * 31u + b) * 31u + c) * 31u + d;
for (int i = 0; i < 5; ++i) hash = hash * 31u + small[i] + large[i] + pairs[i % 2].first + pairs[i % 2].rest[i % 3];
result = unpackUnorm4x8(hash);
}
)";
    }

    const std::string& Text() const { return text_; }

private:
    int Below(int limit) { return int(random_() % unsigned(limit)); }

    std::string OneOf(std::initializer_list<const char*> choices) {
        return choices.begin()[Below(int(choices.size()))];
    }

    /// Replaces each N with a number, C with a condition and P with a place to store to.
    std::string Fill(std::string_view pattern, int depth) {
        std::string text;
        for (std::size_t at = 0; at < pattern.size(); ++at) {
            if (pattern[at] != '$') text += pattern[at];
            else text += pattern[++at] == 'N' ? Number(depth - 1) : pattern[at] == 'C' ? Condition(depth - 1) : Place();
        }
        return text;
    }

    std::string Place() {
        return Fill(OneOf({"a", "b", "c", "d", "a", "b", "c", "d", "small[2]", "small[$N % 5u]", "large[$N % 6u]",
                           "pairs[$N & 1u].first", "pairs[$N & 1u].rest[$N % 3u]"}),
                    1);
    }

    std::string Number(int depth) {
        if (depth <= 0) {
            if (loops_ > 0 && Below(3) == 0) return fmt::format("i{}", Below(loops_));
            return OneOf({"a", "b", "c", "d", "a", "b", "1u", "7u", "0xfffffff3u", "numbers[1].y", "numbers[3].w"});
        }
        return Fill(OneOf({"$P",
                           "$P",
                           "($N + $N)",
                           "($N - $N)",
                           "($N * $N)",
                           "($N ^ $N)",
                           "($N & $N)",
                           "($N | $N)",
                           "($N / ($N | 1u))",
                           "($N % ($N | 3u))",
                           "($N << ($N & 7u))",
                           "($N >> ($N & 31u))",
                           "uint(int($N) >> 3)",
                           "uint(int($N) / int(($N & 7u) + 1u))",
                           "min($N, $N)",
                           "uint(max(int($N), int($N)))",
                           "($C ? $N : $N)",
                           "table[$N % 7u]",
                           "numbers[$N & 3u][$N & 3u]",
                           "uint(bitCount($N))",
                           "uint(findMSB($N))",
                           "uint(floor(float($N & 255u) * 0.75 + float($N & 15u)))",
                           "uint(dot(vec2(uvec2($N, $N) & 63u), mat2(1.0, 2.0, 3.0, 0.5) * vec2($N & 7u, 2.0)))",
                           "uint(clamp(float($N & 63u) - 20.0, 0.0, 17.0))"}),
                    depth);
    }

    std::string Condition(int depth) {
        if (depth > 0 && Below(3) == 0) return Fill(OneOf({"($C && $C)", "($C || $C)", "!$C", "($C ^^ $C)"}), depth);
        return Fill(OneOf({"(($N & 1u) == 0u)", "($N % 3u != 0u)", "($N < $N)", "(int($N) >= int($N))",
                           "(a % 16u < 3u)", "(b == 2u)", "(numbers[0].y % 2u == 0u)", "(numbers[0].z % 2u == 0u)"}),
                    std::max(depth, 1));
    }

    std::string Loop(int depth, std::string_view leave) {
        const std::string limit = Fill(OneOf({"3u", "3u", "numbers[2].w % 4u", "($N & 3u)"}), 1);
        const int index = loops_++, kind = Below(3);
        const std::string body = Block(depth - 1, leave);
        --loops_;
        if (kind == 0) return fmt::format("for (uint i{0} = 0u; i{0} < {1}; ++i{0}) {2}", index, limit, body);
        if (kind == 1) return fmt::format("{{ uint i{0} = 0u; do {2} while (++i{0} < {1}); }}\n", index, limit, body);
        return fmt::format("{{ uint i{0} = 0u; while (true) {{ if (i{0}++ >= {1}) break; {2} }} }}\n", index, limit,
                           body);
    }

    std::string Switch(int depth, std::string_view leave) {
        std::string text = Fill("switch ($N % 5u) {\n", 2);
        for (const char* label : {"case 0u:", "case 1u: case 3u:", "default:"}) {
            text += label + Block(depth - 1, leave);
            if (Below(3) != 0) text += "break;\n";
        }
        return text + "}\n";
    }

    std::string Statement(int depth, std::string_view leave) {
        switch (Below(depth > 0 ? 12 : 6)) {
            case 0:
                if (loops_ == 0) break;
                return Fill(OneOf({"if ($C) break;\n", "if ($C) continue;\n"}), 2);
            case 1:
                if (Below(3) != 0) break;
                return Fill("if ($N % 7u == 3u) ", 2) + std::string(Below(3) == 0 ? "discard;" : leave) + "\n";
            case 2:
                if (functions_ == 0) break;
                return fmt::format("d = f{}", Below(functions_)) + Fill(OneOf({"(a, $N);\n", "(c, $N);\n"}), 2);
            case 6:
            case 7:
            case 8: {
                std::string text = Fill("if ($C) ", 2);
                text += Block(depth - 1, leave);
                return Below(2) ? text : text + "else " + Block(depth - 1, leave);
            }
            case 9:
            case 10: return Loop(depth, leave);
            case 11: return Switch(depth, leave);
            default: break;
        }
        return Fill(OneOf({"$P = $N;\n", "$P += $N;\n", "$P ^= $N;\n", "{ uint t = a; a = b; b = t; }\n"}), 3);
    }

    /// `leave` is a statement that returns from the function.
    std::string Block(int depth, std::string_view leave) {
        std::string text = "{\n";
        for (int count = 1 + Below(2 + depth); count > 0; --count) text += Statement(depth, leave);
        return text + "}\n";
    }

    std::mt19937 random_;
    std::string text_;
    int functions_ = 0, loops_ = 0;
};

}  // namespace tessera::test
