// Reads the objects in an XNB file, as "Microsoft XNA Game Studio 4.0: Compiled (XNB) Content Format" lays them out.
#pragma once

#include <string>
#include <vector>

#include "base/byte_reader.hpp"

namespace tessera::content::xnb {

/// What a .NET type reader makes, without namespaces or assemblies: `List` of `Rectangle`, say.
struct Type {
    std::string name;
    std::vector<Type> arguments;
};

/// Plain data, such as a tag or an effect's parameter.
struct Value {
    /// Of each element, for an array of numbers.
    std::string type;
    /// Numbers as they are stored, or text.
    Bytes bytes;
    /// A list's items, or a dictionary's keys and values in turn.
    std::vector<Value> items;
};

/// What it returns lives as long as it does.
class Reader : public ByteReader {
public:
    /// Leaves the position at the file's main object.
    explicit Reader(Bytes file);
    Reader(const Reader&) = delete;

    std::size_t SharedResourceCount() const { return sharedResourceCount_; }
    std::size_t PayloadSize() const { return payload_.size(); }

    std::uint32_t ReadVarying();
    /// A count of things that each take a byte or more of what is left.
    std::size_t ReadCount();
    bool ReadBool() { return Read<std::uint8_t>() != 0; }
    char32_t ReadChar();
    std::string_view ReadString() { return AsChars(Take(ReadVarying())); }

    /// Starts an object. A null one has no name.
    const Type& ReadType();
    /// Starts an object that must be a `name`.
    void Expect(std::string_view name);
    Value ReadValue(int depth = 0) { return ReadValue(ReadType(), depth); }

private:
    Value ReadValue(const Type& type, int depth);

    std::vector<std::byte> payload_;
    std::vector<Type> types_{Type{}};
    std::size_t sharedResourceCount_ = 0, itemCount_ = 0;
};

}  // namespace tessera::content::xnb
