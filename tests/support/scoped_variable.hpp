// An environment variable for the length of a test.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace tessera::test {

class ScopedVariable {
public:
    /// With no value, it is unset.
    ScopedVariable(std::string name, const std::optional<std::string>& value) : name_(std::move(name)) {
        if (const char* old = std::getenv(name_.c_str())) old_ = old;
        Set(value);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ~ScopedVariable() { Set(old_); }

    void Set(const std::optional<std::string>& value) const {
#ifdef _WIN32
        _putenv_s(name_.c_str(), value.value_or("").c_str());
#else
        value ? setenv(name_.c_str(), value->c_str(), 1) : unsetenv(name_.c_str());
#endif
    }

private:
    std::string name_;
    std::optional<std::string> old_;
};

}  // namespace tessera::test
