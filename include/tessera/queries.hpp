// Asking what became of recorded work. Polling any of these submits the work that it waits for.
#pragma once

#include <chrono>
#include <cstdint>

#include "tessera/resource.hpp"

namespace tessera {

/// Counts the samples that pass the depth and stencil tests between Begin and End. One can be begun at a time.
class TESSERA_API OcclusionQuery : public GraphicsResource {
public:
    explicit OcclusionQuery(GraphicsDevice& device);

    /// Forgets the last result.
    void Begin();
    void End();
    /// False until End, and then until PixelCount need not wait.
    bool IsComplete() const;
    /// Waits for the result. Throws InvalidOperationError before End.
    std::uint64_t PixelCount() const;
};

/// Measures how long the renderer takes over the commands between Begin and End.
class TESSERA_API GpuTimer : public GraphicsResource {
public:
    explicit GpuTimer(GraphicsDevice& device);

    void Begin();
    void End();
    bool IsComplete() const;
    /// Waits for the result. Throws InvalidOperationError before End.
    std::chrono::nanoseconds Elapsed() const;
};

/// Completes when everything recorded before it has been drawn.
class TESSERA_API Fence : public GraphicsResource {
public:
    /// Inserts the fence at this point of the device's work.
    explicit Fence(GraphicsDevice& device);

    bool IsComplete() const { return Wait(std::chrono::nanoseconds(0)); }
    /// False if the time ran out first.
    bool Wait(std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max()) const;

private:
    std::uint64_t serial_;
};

}  // namespace tessera
