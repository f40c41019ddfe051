#include "capture/capture_file.hpp"

#include <cerrno>
#include <utility>

#include "base/fail.hpp"
#include "base/files.hpp"

namespace tessera::capture {
namespace {

template <class T>
void WriteBytes(std::ofstream& file, std::span<T> data) {
    file.write(reinterpret_cast<const char*>(data.data()), std::streamsize(data.size_bytes()));
}

}  // namespace

CaptureWriter::CaptureWriter(const std::filesystem::path& path) : path_(path), file_(path, std::ios::binary) {
    WriteBytes(file_, std::span(kSignature));
    WriteBytes(file_, std::span(&kVersion, 1));
    Flush();
    ReportFailure();
}

void CaptureWriter::WriteEncoded() {
    const std::uint64_t size = bytes_.size();
    WriteBytes(file_, std::span(&size, 1));
    WriteBytes(file_, std::span(bytes_));
    Flush();
}

void CaptureWriter::Flush() {
    if (file_.flush()) return;
    failure_.assign(errno ? errno : EIO, std::generic_category());
    // Closing later would try again to write what is left over.
    file_.close();
}

void CaptureWriter::ReportFailure() {
    if (failure_)
        Fail<Error>("cannot write the capture {:?}: {}", PathToText(path_), std::exchange(failure_, {}).message());
}

CaptureReader::CaptureReader(const std::filesystem::path& path) {
    std::error_code error;
    left_ = std::filesystem::file_size(path, error);
    if (!error) file_.open(path, std::ios::binary);
    if (!error && !file_) error.assign(errno, std::generic_category());
    if (error) Fail<LoadError>("cannot read {:?}: {}", PathToText(path), error.message());

    std::string signature(kSignature.size(), '\0');
    std::uint32_t version = 0;
    if (!Read(signature.data(), signature.size()) || signature != kSignature || !Read(&version, sizeof version))
        Fail<LoadError>("{:?} is not a Tessera capture", PathToText(path));
    if (version != kVersion)
        Fail<LoadError>("{:?} is a capture of version {}, and this Tessera reads version {}", PathToText(path), version,
                        kVersion);
}

bool CaptureReader::Read(void* data, std::uint64_t size) {
    if (size > left_) return false;
    if (!file_.read(static_cast<char*>(data), std::streamsize(size))) Fail<LoadError>("the capture cannot be read");
    left_ -= size;
    return true;
}

std::optional<Record> CaptureReader::Next() {
    std::uint64_t size = 0;
    if (!Read(&size, sizeof size)) return std::nullopt;
    if (size > left_) {
        left_ += sizeof size;
        return std::nullopt;
    }
    bytes_.resize(size);
    Read(bytes_.data(), size);
    return Decode(bytes_);
}

}  // namespace tessera::capture
