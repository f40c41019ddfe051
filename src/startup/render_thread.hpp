// Runs a renderer on a thread of its own.
#pragma once

#include <memory>

#include "frame/renderer.hpp"

namespace tessera::startup {

/// Submit, Present and Destroy return once they are queued; Submit first waits while `framesInFlight` are. An error of
/// theirs is thrown by the next call that can throw. Every other call waits for its result.
///
/// The thread holds the graphics context by the time that this returns. Destroying the result finishes the queue, and
/// takes the context back to destroy `renderer` on the calling thread.
std::unique_ptr<frame::Renderer> OnRenderThread(std::unique_ptr<frame::Renderer> renderer, int framesInFlight);

}  // namespace tessera::startup
