// A back end for Dear ImGui 1.92 or later. It is all in headers, so that it is compiled with the program's own ImGui
// and its configuration.
#pragma once

#include <imgui.h>

#include <chrono>
#include <cstring>
#include <string>
#include <unordered_map>
#include <utility>

#include "tessera/errors.hpp"
#include "tessera/imgui/draw_queue.hpp"
#include "tessera/imgui/events.hpp"
#include "tessera/window.hpp"

namespace tessera::imgui {

/// Serves the ImGui context that is current whenever it is made, used or destroyed. It must go before the context and
/// the device do. It needs a renderer with Capability::ThreeD.
class Backend {
public:
    explicit Backend(GraphicsDevice& device) : device_(Checked(device)), queue_(device) {
        ImGuiIO& io = ImGui::GetIO();
        io.BackendRendererName = io.BackendPlatformName = "Tessera";
        io.BackendRendererUserData = this;
        io.BackendFlags |= kFlags;
        ImGuiPlatformIO& platform = ImGui::GetPlatformIO();
        platform.Renderer_TextureMaxWidth = platform.Renderer_TextureMaxHeight =
            int(device.GetCapabilities().Get(Limit::MaxTextureDimension));
#if IMGUI_VERSION_NUM >= 19280
        platform.DrawCallback_ResetRenderState = UseSampler<TextureFilter::Linear>;
        platform.DrawCallback_SetSamplerLinear = UseSampler<TextureFilter::Linear>;
        platform.DrawCallback_SetSamplerNearest = UseSampler<TextureFilter::Point>;
#endif
        if (!device.GetWindow()) return;
        platform.Platform_GetClipboardTextFn = [](ImGuiContext*) {
            return (Current().clipboard_ = Current().device_.GetWindow()->GetClipboardText()).c_str();
        };
        platform.Platform_SetClipboardTextFn = [](ImGuiContext*, const char* text) {
            Current().device_.GetWindow()->SetClipboardText(text);
        };
    }

    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;

    ~Backend() {
        ImGuiPlatformIO& platform = ImGui::GetPlatformIO();
        for (ImTextureData* texture : platform.Textures)
            if (texture->RefCount == 1) Destroy(*texture);
        if (device_.GetWindow()) platform.Platform_GetClipboardTextFn = {}, platform.Platform_SetClipboardTextFn = {};
        ImGuiIO& io = ImGui::GetIO();
        io.BackendRendererName = io.BackendPlatformName = nullptr;
        io.BackendRendererUserData = nullptr;
        io.BackendFlags &= ~kFlags;
    }

    /// Starts a frame of a tool that has no loop of its own: sleeps for up to IdleWait unless `animating`, polls the
    /// window, fits the back buffer to it, and calls NewFrame. False, with no frame begun, if the user asked to close.
    bool NextFrame(bool animating = false) {
        Window* window = device_.GetWindow();
        if (!window) throw InvalidOperationError("NextFrame needs a window; off screen, call NewFrame");
        const InputState& input = window->PollInput(animating ? std::chrono::milliseconds(0) : IdleWait());
        if (input.closeRequested) return false;
        device_.FitToWindow();
        const auto last = std::exchange(frameStart_, std::chrono::steady_clock::now());
        // In the other modes the whole picture is scaled.
        const bool native = device_.GetPresentationParameters().mode == PresentationMode::MatchWindow;
        NewFrame(input, std::chrono::duration<float>(frameStart_ - last).count(),
                 native ? window->GetDisplayScale() : 1);
        return true;
    }

    /// Takes the input and the viewport's size, then calls ImGui::NewFrame. `scale` is pixels to one of ImGui's units.
    void NewFrame(const InputState& input, float seconds, float scale = 1) {
        ImGuiIO& io = ImGui::GetIO();
        const Viewport viewport = device_.GetViewport();
        io.DisplaySize = {float(viewport.width) / scale, float(viewport.height) / scale};
        io.DisplayFramebufferScale = {scale, scale};
        io.DeltaTime = std::max(seconds, 1e-6f);
        for (const InputEvent& event : input.events) feeder_.Feed(event, scale);
        const bool busy = !input.events.empty() || ImGui::IsAnyMouseDown();
        quietSeconds_ = busy ? 0 : quietSeconds_ + std::min(io.DeltaTime, 0.1f);
        ImGui::NewFrame();
        if (Window* window = device_.GetWindow(); window && typing_ != io.WantTextInput)
            window->SetTextInput(typing_ = io.WantTextInput);
    }

    /// How long Window::PollInput may sleep with no harm to the interface. An idle tool then draws next to nothing.
    std::chrono::milliseconds IdleWait() const {
        // Long enough for fades to end and tooltips to appear.
        constexpr float kSettlingSeconds = 0.6f;
        return std::chrono::milliseconds(quietSeconds_ < kSettlingSeconds ? 10 : typing_ ? 400 : 2000);
    }

    /// Calls ImGui::Render, and draws the result.
    void Render() {
        ImGui::Render();
        Draw(*ImGui::GetDrawData());
    }

    /// Draws into the viewport, with premultiplied alpha. The device's states are put back, but not its effect or the
    /// texture in slot 0. Throws ArgumentError for a texture id that is not this back end's.
    void Draw(const ImDrawData& data) {
        if (data.Textures)
            for (ImTextureData* texture : *data.Textures) Update(*texture);
        const SavedStates saved{device_};
        sampler_ = SamplerState::LinearClamp;
        queue_.Start({data.DisplayPos.x, data.DisplayPos.y}, {data.FramebufferScale.x, data.FramebufferScale.y});
        for (const ImDrawList* list : data.CmdLists)
            for (const ImDrawCmd& command : list->CmdBuffer) Run(data, *list, command);
        queue_.Flush();
    }

    /// An id for ImGui::Image. The texture, which should be premultiplied, is kept until RemoveTexture.
    ImTextureID AddTexture(const Texture2D& texture) {
        if (&texture.GetDevice() != &device_) throw ArgumentError("this texture belongs to another device");
        textures_.emplace(++lastId_, texture);
        return (ImTextureID)lastId_;
    }
    void RemoveTexture(ImTextureID id) { textures_.erase((std::uintptr_t)id); }

private:
    static constexpr ImGuiBackendFlags kFlags =
        ImGuiBackendFlags_RendererHasVtxOffset | ImGuiBackendFlags_RendererHasTextures;

    struct SavedStates {
        GraphicsDevice& device;
        BlendState blend = device.GetBlendState();
        DepthStencilState depthStencil = device.GetDepthStencilState();
        RasterizerState rasterizer = device.GetRasterizerState();
        SamplerState sampler = device.GetSamplerState(0);
        Rect scissor = device.GetScissorRect();

        ~SavedStates() {
            device.SetBlendState(blend);
            device.SetDepthStencilState(depthStencil);
            device.SetRasterizerState(rasterizer);
            device.SetSamplerState(0, sampler);
            device.SetScissorRect(scissor);
        }
    };

    static GraphicsDevice& Checked(GraphicsDevice& device) {
        if (!ImGui::GetCurrentContext())
            throw InvalidOperationError("call ImGui::CreateContext before making a Backend");
        if (ImGui::GetIO().BackendRendererUserData) throw InvalidOperationError("this ImGui context has a back end");
        if (!device.Supports(Capability::ThreeD))
            throw NotSupportedError("Dear ImGui needs Capability::ThreeD, which the " +
                                    std::string(device.RendererName()) + " renderer lacks");
        return device;
    }

    static Backend& Current() { return *static_cast<Backend*>(ImGui::GetIO().BackendRendererUserData); }

    template <TextureFilter kFilter>
    static void UseSampler(const ImDrawList*, const ImDrawCmd*) {
        Current().sampler_.filter = kFilter;
    }

    Texture2D& Find(ImTextureID id) {
        const auto found = textures_.find((std::uintptr_t)id);
        if (found == textures_.end()) throw ArgumentError("an ImGui texture id did not come from Backend::AddTexture");
        if (found->second.IsDisposed()) throw ObjectDisposedError("a texture that ImGui shows has been disposed");
        return found->second;
    }

    void Destroy(ImTextureData& texture) {
        RemoveTexture(texture.GetTexID());
        texture.SetTexID(ImTextureID_Invalid);
        texture.SetStatus(ImTextureStatus_Destroyed);
    }

    void Update(ImTextureData& texture) {
        if (texture.Status == ImTextureStatus_WantDestroy) return Destroy(texture);
        const bool isNew = texture.Status == ImTextureStatus_WantCreate;
        if (!isNew && texture.Status != ImTextureStatus_WantUpdates) return;
        if (isNew) texture.SetTexID(AddTexture(Texture2D(device_, {texture.Width, texture.Height})));

        const ImTextureRect& changed = texture.UpdateRect;
        const Rect rect =
            isNew ? Rect{0, 0, texture.Width, texture.Height} : Rect{changed.x, changed.y, changed.w, changed.h};
        std::vector<Color> texels;
        texels.reserve(std::size_t(rect.width) * rect.height);
        for (int y = rect.y; y < rect.y + rect.height; ++y) {
            for (int x = rect.x; x < rect.x + rect.width; ++x) {
                const auto* bytes = static_cast<const std::uint8_t*>(texture.GetPixelsAt(x, y));
                texels.push_back(Premultiplied(texture.Format == ImTextureFormat_Alpha8
                                                   ? IM_COL32(255, 255, 255, bytes[0])
                                                   : IM_COL32(bytes[0], bytes[1], bytes[2], bytes[3])));
            }
        }
        if (!texels.empty()) Find(texture.GetTexID()).SetData(texels, 0, rect);
        texture.SetStatus(ImTextureStatus_OK);
    }

    /// Any floats will do: the rectangle is cut to the viewport.
    Rect ScissorOf(const ImDrawData& data, const ImVec4& clip) const {
        const Viewport viewport = device_.GetViewport();
        const auto pixel = [&](float at, int axis) {
            const float scaled = (at - data.DisplayPos[axis]) * data.FramebufferScale[axis];
            return scaled > 0 ? int(std::min(scaled, float(axis == 0 ? viewport.width : viewport.height))) : 0;
        };
        const int left = pixel(clip.x, 0), top = pixel(clip.y, 1);
        return {viewport.x + left, viewport.y + top, pixel(clip.z, 0) - left, pixel(clip.w, 1) - top};
    }

    void Run(const ImDrawData& data, const ImDrawList& list, const ImDrawCmd& command) {
        if (command.UserCallback) {
            // Older versions ask for a reset with a number in place of a function.
            constexpr std::intptr_t kResetStates = -8;
            queue_.Flush();
            // The other states are set for each run of shapes.
            const Viewport viewport = device_.GetViewport();
            if (reinterpret_cast<std::intptr_t>(command.UserCallback) == kResetStates)
                sampler_ = SamplerState::LinearClamp;
            else command.UserCallback(&list, &command);
            device_.SetViewport(viewport);
            return;
        }
        const Rect scissor = ScissorOf(data, command.ClipRect);
        if (scissor.IsEmpty() || command.ElemCount == 0) return;
        const ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
        const bool ofAtlas = command.TexRef._TexData && command.TexRef._TexData == atlas.TexData;
        queue_.Add({Find(command.GetTexID()), scissor, sampler_}, list.VtxBuffer.Data + command.VtxOffset,
                   {list.IdxBuffer.Data + command.IdxOffset, command.ElemCount},
                   ofAtlas ? &atlas.TexUvWhitePixel : nullptr);
    }

    GraphicsDevice& device_;
    DrawQueue queue_;
    EventFeeder feeder_;
    std::unordered_map<std::uintptr_t, Texture2D> textures_;
    std::uintptr_t lastId_ = 0;
    SamplerState sampler_ = SamplerState::LinearClamp;
    std::string clipboard_;
    std::chrono::steady_clock::time_point frameStart_ = std::chrono::steady_clock::now();
    float quietSeconds_ = 0;
    bool typing_ = false;
};

}  // namespace tessera::imgui
