#include "tessera/replay.hpp"

#include "base/files.hpp"
#include "capture/capture_file.hpp"
#include "device/texture_access.hpp"
#include "replay/frame_check.hpp"
#include "startup/output.hpp"
#include "startup/settings.hpp"

namespace tessera {
namespace replay {
namespace {

DeviceOptions OffScreen(const DeviceOptions& options) {
    DeviceOptions resolved = startup::ResolveForSideTask(options);
    resolved.window.reset();
    return resolved;
}

class Player {
public:
    explicit Player(const ReplayOptions& options)
        : output_(OffScreen(options.device)),
          renderer_(output_.Renderer()),
          rules_(output_.RendererName(), renderer_.Info().profile, output_.Options().profile),
          catalog_(rules_, options.maxResourceBytes) {
        result.renderer = output_.RendererName();
    }

    void operator()(const capture::Origin& origin) {
        result.capturedRenderer = origin.renderer;
        result.capturedDriver = origin.driver;
    }
    void operator()(const capture::NewTexture& record) {
        catalog_.Add(record);
        renderer_.CreateTexture(record.id, record.desc);
    }
    void operator()(const capture::NewBuffer& record) {
        catalog_.Add(record);
        renderer_.CreateBuffer(record.id, record.desc);
    }
    void operator()(const capture::NewProgram& record) { renderer_.CreateProgram(record.id, catalog_.Add(record)); }
    void operator()(const capture::Destruction& record) {
        if (catalog_.Remove(record.id)) renderer_.Destroy(record.id);
    }
    void operator()(frame::Frame& frame) {
        CheckFrame(frame, rules_, catalog_);
        frame.serial = ++serial_;
        renderer_.Submit(frame);
    }
    void operator()(const capture::Picture& record) {
        const frame::TextureRegion& region = record.region;
        const frame::TextureDesc& desc = catalog_[region].desc;
        Expect(desc.renderTarget, "a picture is not of a target");
        rules_.Require(Feature::ReadBack, "replaying a picture");
        const auto read = [&](DataDestination data) { renderer_.ReadTexture(region, data.bytes); };
        picture = {record.presented, ++(record.presented ? result.frames : result.readBacks),
                   device::ReadImage(desc.format, region.width, region.height, read)};
    }

    void Finish() {
        if (serial_ > 0) renderer_.Wait(serial_, std::chrono::nanoseconds::max());
    }

    ReplayResult result;
    /// Of the last record, if it had one.
    std::optional<ReplayedPicture> picture;

private:
    startup::Output output_;
    frame::Renderer& renderer_;
    device::Rules rules_;
    Catalog catalog_;
    std::uint64_t serial_ = 0;
};

}  // namespace
}  // namespace replay

ReplayResult Replay(const std::filesystem::path& capture, const std::function<void(const ReplayedPicture&)>& onPicture,
                    const ReplayOptions& options) {
    capture::CaptureReader reader(capture);
    replay::Player player(options);
    const auto located = [&](const Error& error) {
        return fmt::format("{:?}, frame {}: {}", PathToText(capture), player.result.frames + 1, error.what());
    };
    for (;;) {
        try {
            auto record = reader.Next();
            if (!record) break;
            std::visit(player, *record);
        } catch (const LoadError& error) {
            throw LoadError(located(error));
        } catch (const ArgumentError& error) {
            throw LoadError(located(error));
        } catch (const InvalidOperationError& error) {
            throw LoadError(located(error));
        } catch (const NotSupportedError& error) {
            throw NotSupportedError(located(error));
        }
        if (const auto picture = std::exchange(player.picture, {}); picture && onPicture) onPicture(*picture);
    }
    player.Finish();
    player.result.cutShort = reader.WasCutShort();
    return player.result;
}

}  // namespace tessera
