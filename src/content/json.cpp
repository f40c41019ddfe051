#include "content/json.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <variant>

namespace tessera::content {
namespace {

using Array = std::vector<const JsonValue*>;
using Object = std::map<std::string, const JsonValue*, std::less<>>;

}  // namespace

/// The document owns all of its values in one list. nlohmann's own tree allocates while it is being destroyed, which
/// ends the process if memory has run out.
struct JsonValue {
    std::variant<std::monostate, bool, double, std::string, Array, Object> data;
};

namespace {

template <class Type>
bool Holds(const std::shared_ptr<const JsonValue>& value) {
    return value && std::holds_alternative<Type>(value->data);
}

class Builder final : public nlohmann::json::json_sax_t {
public:
    Builder(std::deque<JsonValue>& values, std::size_t maxValues) : values_(values), maxValues_(maxValues) {}

    bool null() override { return Add({}); }
    bool boolean(bool value) override { return Add({value}); }
    bool number_integer(number_integer_t value) override { return Add({double(value)}); }
    bool number_unsigned(number_unsigned_t value) override { return Add({double(value)}); }
    bool number_float(double value, const std::string& /*text*/) override { return Add({value}); }
    bool string(std::string& text) override { return Add({std::move(text)}); }
    bool binary(binary_t& /*bytes*/) override { return Add({}); }
    bool start_object(std::size_t /*count*/) override { return Open({Object()}); }
    bool start_array(std::size_t /*count*/) override { return Open({Array()}); }
    bool end_object() override { return Close(); }
    bool end_array() override { return Close(); }

    bool key(std::string& text) override {
        key_ = text;
        return true;
    }

    bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        // Drops the library's error number, and the raw bytes that it quotes.
        std::string_view message = error.what();
        message.remove_prefix(message.find("] ") + 2);
        Fail<LoadError>("bad JSON: {}", message.substr(0, std::min<std::size_t>(message.find("; last read"), 200)));
    }

private:
    bool Add(JsonValue value) {
        if (values_.size() == maxValues_) Fail<LoadError>("its JSON has more than {} values", maxValues_);
        const JsonValue* added = &values_.emplace_back(std::move(value));
        if (open_.empty()) return true;
        if (auto* array = std::get_if<Array>(&open_.back()->data)) array->push_back(added);
        else std::get<Object>(open_.back()->data)[key_] = added;
        return true;
    }

    bool Open(JsonValue container) {
        Add(std::move(container));
        open_.push_back(&values_.back());
        return true;
    }

    bool Close() {
        open_.pop_back();
        return true;
    }

    std::deque<JsonValue>& values_;
    std::size_t maxValues_;
    std::vector<JsonValue*> open_;
    std::string key_;
};

}  // namespace

Json Json::Parse(std::string_view text, std::size_t maxValues) {
    const auto values = std::make_shared<std::deque<JsonValue>>();
    Builder builder(*values, maxValues);
    nlohmann::json::sax_parse(text, &builder);
    Json root;
    root.value_ = {values, &values->front()};
    return root;
}

template <class Type>
const Type& Json::Get(std::string_view description) const {
    if (!Holds<Type>(value_)) Reject(*this ? fmt::format("must be {}", description) : "is missing");
    return std::get<Type>(value_->data);
}

Json::operator bool() const { return value_ && !Holds<std::monostate>(value_); }

bool Json::IsString() const { return Holds<std::string>(value_); }

bool Json::IsArray() const { return Holds<Array>(value_); }

Json Json::operator[](std::string_view key) const {
    const JsonValue* member = nullptr;
    if (*this) {
        const auto& members = Get<Object>("an object");
        if (const auto found = members.find(key); found != members.end()) member = found->second;
    }
    std::string place;
    place.reserve(place_.size() + 1 + key.size());
    if (!place_.empty()) (place += place_) += '.';
    return Child(member, std::move(place += key));
}

std::vector<Json> Json::Items() const {
    std::vector<Json> items(Size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = Item(i);
    return items;
}

std::vector<std::string> Json::Keys() const {
    std::vector<std::string> keys;
    if (!*this) return keys;
    for (const auto& [key, value] : Get<Object>("an object")) keys.push_back(key);
    return keys;
}

Json Json::At(const Json& index) const { return Item(index.Index(Size())); }

std::size_t Json::Size() const { return *this ? Get<Array>("an array").size() : 0; }

std::string_view Json::String() const { return Get<std::string>("text"); }

bool Json::Bool(bool absent) const { return *this ? Get<bool>("true or false") : absent; }

float Json::Float() const {
    constexpr double kLargest = std::numeric_limits<float>::max();
    return float(std::clamp(Get<double>("a number"), -kLargest, kLargest));
}

int Json::Int() const {
    const double number = Get<double>("a number");
    if (std::abs(number) > std::numeric_limits<int>::max() || number != int(number))
        Reject("must be a 32-bit whole number");
    return int(number);
}

int Json::Index(std::size_t count) const {
    const int index = Int();
    if (index < 0 || std::size_t(index) >= count)
        Reject(fmt::format("is {}, and must be from 0 and below {}", index, count));
    return index;
}

std::vector<float> Json::Floats() const {
    std::vector<float> numbers;
    for (const Json& item : Items()) numbers.push_back(item.Float());
    return numbers;
}

void Json::Reject(std::string_view problem) const {
    Fail<LoadError>("{} {}", place_.empty() ? "the document" : place_, problem);
}

Json Json::Child(const JsonValue* value, std::string place) const {
    Json child;
    child.value_ = {value_, value};
    child.place_ = std::move(place);
    return child;
}

Json Json::Item(std::size_t index) const {
    return Child(Get<Array>("an array")[index], fmt::format("{}[{}]", place_, index));
}

void Json::CopyFloats(float* destination, std::size_t count) const {
    if (Size() != count) Reject(fmt::format("must have {} numbers", count));
    std::ranges::copy(Floats(), destination);
}

}  // namespace tessera::content
