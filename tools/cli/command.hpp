// How a subcommand joins the `tessera` command.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace tessera::cli {

/// Define one at namespace scope. `setUp` adds the options, and a callback that does the work. The callback fails with
/// one line by throwing any std::exception, or with only an exit code by throwing CLI::RuntimeError.
struct Command {
    Command(std::string name, std::string summary, void (*setUp)(CLI::App&));
};

/// Adds `--renderer NAME[,NAME...]`.
void AddRendererOption(CLI::App& app, std::vector<std::string>& renderers);

/// Throws Error if standard output could not be written, as on a full disk.
void FlushOutput();

/// Prints one line on standard error.
void PrintError(std::string_view message);

}  // namespace tessera::cli
