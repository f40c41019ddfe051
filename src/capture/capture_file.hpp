// Writes and reads the records of a capture file.
#pragma once

#include <filesystem>
#include <fstream>
#include <new>
#include <optional>
#include <system_error>

#include "capture/records.hpp"

namespace tessera::capture {

/// Each record reaches the system before Write returns, so a program that crashes leaves all that led up to it.
class CaptureWriter {
public:
    /// Throws Error if the file cannot be written.
    explicit CaptureWriter(const std::filesystem::path& path);

    /// After a failure, of the disk or of memory, it writes nothing more. ReportFailure tells of that.
    template <class RecordOrFrame>
    void Write(const RecordOrFrame& record) noexcept {
        WriteMade([&]() -> const RecordOrFrame& { return record; });
    }
    /// The same, for a record that takes memory to make.
    void WriteMade(const auto& make) noexcept {
        if (!file_) return;
        try {
            Encode(make(), bytes_);
            WriteEncoded();
        } catch (const std::bad_alloc&) {
            failure_ = std::make_error_code(std::errc::not_enough_memory);
            file_.setstate(std::ios::badbit);
        }
    }
    /// Throws Error, once, if a write has failed.
    void ReportFailure();

private:
    void WriteEncoded();
    void Flush();

    std::filesystem::path path_;
    std::ofstream file_;
    std::vector<std::byte> bytes_;
    std::error_code failure_;
};

class CaptureReader {
public:
    /// Throws LoadError unless it is a capture of this version.
    explicit CaptureReader(const std::filesystem::path& path);

    /// None at the end, or at a record that was cut short. Throws LoadError if the record is damaged.
    std::optional<Record> Next();
    /// Once Next has given none: whether part of a record was left.
    bool WasCutShort() const { return left_ != 0; }

private:
    bool Read(void* data, std::uint64_t size);

    std::ifstream file_;
    std::uint64_t left_ = 0;
    std::vector<std::byte> bytes_;
};

}  // namespace tessera::capture
