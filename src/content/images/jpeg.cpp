#include <algorithm>
#include <csetjmp>
#include <cstdio>

// jpeglib.h needs FILE first, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "content/images/codecs.hpp"

namespace tessera::content {
namespace {

/// Each scan is a pass over the whole picture, so a small file could otherwise take minutes.
constexpr int kMaxScans = 200;

/// Owns a libjpeg compressor or decompressor, and turns its errors into exceptions.
template <class State>
class Jpeg {
public:
    Jpeg() {
        state.err = jpeg_std_error(&errors_);
        state.client_data = this;
        errors_.error_exit = Leave;
        errors_.emit_message = [](j_common_ptr common, int level) {
            // libjpeg only warns of missing pixels, and paints them grey.
            const int code = common->err->msg_code;
            if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER)) Leave(common);
        };
    }
    Jpeg(const Jpeg&) = delete;
    ~Jpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

    /// `calls` must hold nothing that has a destructor, since an error jumps out of it.
    template <class ErrorType, class Calls>
    void Run(Calls calls) {
        if (setjmp(exit_)) {
            if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
            if (errors_.msg_code == JERR_BAD_PROG_SCRIPT) Fail<ErrorType>("it has more than {} scans", kMaxScans);
            Fail<ErrorType>("bad JPEG: {}", message_);
        }
        calls();
    }

    State state{};
    /// Of a file that is being read.
    Bytes exif;

private:
    static void Leave(j_common_ptr common) {
        auto& self = *static_cast<Jpeg*>(common->client_data);
        common->err->format_message(common, self.message_);
        std::longjmp(self.exit_, 1);
    }

    jpeg_error_mgr errors_{};
    std::jmp_buf exit_{};
    char message_[JMSG_LENGTH_MAX]{};
};

void LimitScans(j_common_ptr common) {
    if (reinterpret_cast<j_decompress_ptr>(common)->input_scan_number > kMaxScans) {
        ERREXIT1(common, JERR_BAD_PROG_SCRIPT, kMaxScans);
    }
}

/// Adobe stores the inks inverted.
void CmykToRgb(std::span<Color> pixels) {
    for (Color& pixel : pixels) {
        pixel = Color::FromNonPremultiplied(pixel);
        pixel.a = 255;
    }
}

/// Lets libjpeg write into a growing vector.
struct Destination : jpeg_destination_mgr {
    std::vector<std::byte> bytes = std::vector<std::byte>(1 << 16);

    Destination() : jpeg_destination_mgr{} {
        Offer(0);
        init_destination = term_destination = [](j_compress_ptr) {};
        empty_output_buffer = [](j_compress_ptr state) -> boolean {
            if (!static_cast<Destination*>(state->dest)->Grow()) ERREXIT1(state, JERR_OUT_OF_MEMORY, 0);
            return TRUE;
        };
    }

    void Offer(std::size_t used) {
        next_output_byte = reinterpret_cast<JOCTET*>(bytes.data()) + used;
        free_in_buffer = bytes.size() - used;
    }

    bool Grow() noexcept try {
        bytes.resize(bytes.size() * 2);
        Offer(bytes.size() / 2);
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    }
};

ImageHeader Open(Jpeg<jpeg_decompress_struct>& jpeg, Bytes file) {
    jpeg_decompress_struct& state = jpeg.state;
    static constexpr std::string_view kExif("Exif\0\0", 6);
    jpeg.Run<LoadError>([&] {
        jpeg_create_decompress(&state);
        jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(file.data()), file.size());
        // jpeg_save_markers would copy them into a list, and walk all of that to add each.
        jpeg_set_marker_processor(&state, JPEG_APP0 + 1, [](j_decompress_ptr self) -> boolean {
            const Bytes rest = std::as_bytes(std::span(self->src->next_input_byte, self->src->bytes_in_buffer));
            const std::size_t size = rest.size() < 2 ? 2 : std::max(2, int(rest[0]) << 8 | int(rest[1]));
            if (size > rest.size()) ERREXIT(self, JWRN_JPEG_EOF);
            const Bytes segment = rest.subspan(2, size - 2);
            Bytes& exif = static_cast<Jpeg<jpeg_decompress_struct>*>(self->client_data)->exif;
            if (exif.empty() && AsChars(segment).starts_with(kExif)) exif = segment.subspan(kExif.size());
            self->src->skip_input_data(self, long(size));
            return TRUE;
        });
        jpeg_read_header(&state, TRUE);
    });
    // With Huffman codes an 8x8 block takes a bit at least. Arithmetic codes have no such floor, so this one is chosen.
    CheckClaimedSize(state.image_width, state.image_height, file, state.arith_code ? 16384 : 512);
    return {int(state.image_width), int(state.image_height), ReadOrientation(jpeg.exif)};
}

}  // namespace

ImageHeader ReadJpegHeader(Bytes file) {
    Jpeg<jpeg_decompress_struct> jpeg;
    return Open(jpeg, file);
}

Image DecodeJpeg(Bytes file) {
    Jpeg<jpeg_decompress_struct> jpeg;
    const ImageHeader header = Open(jpeg, file);
    jpeg_decompress_struct& state = jpeg.state;
    jpeg_progress_mgr progress{.progress_monitor = LimitScans};
    state.progress = &progress;

    Image image = BlankImage(header.width, header.height);
    const bool cmyk = state.out_color_space == JCS_CMYK;
    if (!cmyk) state.out_color_space = JCS_EXT_RGBA;
    jpeg.Run<LoadError>([&] {
        jpeg_start_decompress(&state);
        while (state.output_scanline < state.output_height) {
            auto* row = reinterpret_cast<JSAMPROW>(&image.Pixels()[state.output_scanline * state.output_width]);
            jpeg_read_scanlines(&state, &row, 1);
        }
    });
    if (cmyk) CmykToRgb(image.Pixels());
    return image;
}

std::vector<std::byte> EncodeJpeg(const Image& image, int quality) {
    Destination destination;
    Jpeg<jpeg_compress_struct> jpeg;
    jpeg_compress_struct& state = jpeg.state;
    jpeg.Run<Error>([&] {
        jpeg_create_compress(&state);
        state.dest = &destination;
        state.image_width = image.Width();
        state.image_height = image.Height();
        state.input_components = 4;
        state.in_color_space = JCS_EXT_RGBX;
        jpeg_set_defaults(&state);
        jpeg_set_quality(&state, quality, TRUE);
        jpeg_start_compress(&state, TRUE);
        while (state.next_scanline < state.image_height) {
            auto* row = const_cast<JSAMPROW>(&image.Pixels()[state.next_scanline * state.image_width].r);
            jpeg_write_scanlines(&state, &row, 1);
        }
        jpeg_finish_compress(&state);
    });
    destination.bytes.resize(destination.bytes.size() - destination.free_in_buffer);
    return std::move(destination.bytes);
}

}  // namespace tessera::content
