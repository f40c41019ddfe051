#include "content/json.hpp"

#include <nlohmann/json.hpp>

namespace tessera::content {

Json Json::Parse(std::string_view text) {
    Json root;
    try {
        root.value_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
    } catch (const nlohmann::json::exception& error) {
        // Drops the library's error number, and the raw bytes that it quotes.
        std::string_view message = error.what();
        message.remove_prefix(message.find("] ") + 2);
        Fail<LoadError>("bad JSON: {}", message.substr(0, std::min<std::size_t>(message.find("; last read"), 200)));
    }
    return root;
}

Json::operator bool() const { return value_ && !value_->is_null(); }

bool Json::IsString() const { return value_ && value_->is_string(); }

bool Json::IsArray() const { return value_ && value_->is_array(); }

Json Json::operator[](std::string_view key) const {
    const nlohmann::json* member = nullptr;
    if (*this) {
        Expect(value_->is_object(), "an object");
        if (const auto found = value_->find(key); found != value_->end()) member = &*found;
    }
    std::string place;
    place.reserve(place_.size() + 1 + key.size());
    if (!place_.empty()) (place += place_) += '.';
    return Child(member, std::move(place += key));
}

std::vector<Json> Json::Items() const {
    std::vector<Json> items(Size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = Child(&(*value_)[i], fmt::format("{}[{}]", place_, i));
    return items;
}

std::vector<std::string> Json::Keys() const {
    std::vector<std::string> keys;
    if (!*this) return keys;
    Expect(value_->is_object(), "an object");
    for (auto member = value_->begin(); member != value_->end(); ++member) keys.push_back(member.key());
    return keys;
}

Json Json::At(const Json& index) const {
    const int i = index.Index(Size());
    return Child(&(*value_)[i], fmt::format("{}[{}]", place_, i));
}

std::size_t Json::Size() const {
    if (!*this) return 0;
    Expect(value_->is_array(), "an array");
    return value_->size();
}

std::string_view Json::String() const {
    Expect(IsString(), "text");
    return value_->get_ref<const std::string&>();
}

bool Json::Bool(bool absent) const {
    if (!*this) return absent;
    Expect(value_->is_boolean(), "true or false");
    return value_->get<bool>();
}

float Json::Float() const {
    Expect(*this && value_->is_number(), "a number");
    constexpr double kLargest = std::numeric_limits<float>::max();
    return float(std::clamp(value_->get<double>(), -kLargest, kLargest));
}

int Json::Int() const {
    Expect(*this && value_->is_number(), "a number");
    const auto number = value_->get<double>();
    Expect(std::abs(number) <= std::numeric_limits<int>::max() && number == int(number), "a 32-bit whole number");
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

Json Json::Child(const nlohmann::json* value, std::string place) const {
    Json child;
    child.value_ = {value_, value};
    child.place_ = std::move(place);
    return child;
}

void Json::Expect(bool isRightType, std::string_view type) const {
    if (!isRightType) Reject(*this ? fmt::format("must be {}", type) : "is missing");
}

void Json::CopyFloats(float* destination, std::size_t count) const {
    if (Size() != count) Reject(fmt::format("must have {} numbers", count));
    std::ranges::copy(Floats(), destination);
}

}  // namespace tessera::content
