#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <map>
#include <numeric>

#include "base/fail.hpp"
#include "base/printable.hpp"
#include "command.hpp"
#include "tessera/device_options.hpp"

namespace tessera::cli {
namespace {

constexpr int kFailure = 1, kBadUsage = 2;

auto& Commands() {
    static std::map<std::string, std::pair<std::string, void (*)(CLI::App&)>> commands;
    return commands;
}

std::size_t EditDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != b[i - 1])}));
        }
    }
    return row.back();
}

std::string Unknown(std::string_view kind, std::string_view word, const std::vector<std::string>& known) {
    const auto nearest =
        std::ranges::min_element(known, {}, [&](const auto& name) { return EditDistance(word, name); });
    const bool close = EditDistance(word, *nearest) <= 2 || (word.size() > 3 && nearest->starts_with(word));
    return fmt::format("unknown {} {:?}{}", kind, word, close ? fmt::format("; did you mean {}?", *nearest) : "");
}

/// A misspelt word is the likely cause of whatever else the parser found.
std::string Explain(const CLI::App& root, const CLI::ParseError& error) {
    const CLI::App& app = root.get_subcommands().empty() ? root : *root.get_subcommands()[0];
    std::vector<std::string> options, commands;
    for (const CLI::Option* option : app.get_options()) {
        for (const std::string& name : option->get_lnames()) options.push_back("--" + name);
    }
    for (const auto& [name, command] : Commands()) commands.push_back(name);

    std::string problem = error.what();
    for (const std::string& word : app.remaining()) {
        if (!word.starts_with('-') && &app != &root) continue;
        problem = word.starts_with('-') ? Unknown("option", word.substr(0, word.find('=')), options)
                                        : Unknown("command", word, commands);
        break;
    }
    return fmt::format("{} (see `tessera {}--help`)", problem, &app == &root ? "" : app.get_name() + " ");
}

int Run(int argc, char** argv) {
    CLI::App app("Draws, views and compares pictures with Tessera, on any machine.", "tessera");
    app.set_version_flag("--version", "tessera " TESSERA_VERSION);
    app.require_subcommand(1);
    for (const auto& [name, command] : Commands()) command.second(*app.add_subcommand(name, command.first));
    if (argc < 2) {
        fmt::print(stderr, "{}", app.help());
        return kBadUsage;
    }

    try {
        // CLI11 takes them last first. `tessera help render` means `tessera render --help`.
        std::vector<std::string> words(std::reverse_iterator(argv + argc), std::reverse_iterator(argv + 1));
        if (words.back() == "help") {
            words.pop_back();
            words.insert(words.begin(), "--help");
        }
        app.parse(words);
        FlushOutput();
        return 0;
    } catch (const CLI::RuntimeError& error) {
        return error.get_exit_code();
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        PrintError(Explain(app, error));
        return kBadUsage;
    } catch (const std::bad_alloc&) {
        PrintError("out of memory");
    } catch (const std::exception& error) {
        PrintError(error.what());
    }
    return kFailure;
}

}  // namespace

Command::Command(std::string name, std::string summary, void (*setUp)(CLI::App&)) {
    Commands()[std::move(name)] = {std::move(summary), setUp};
}

void AddRendererOption(CLI::App& app, std::vector<std::string>& renderers) {
    app.add_option("--renderer", renderers,
                   fmt::format("Renderers to try, in order, from: {}", fmt::join(RendererNames(), ", ")))
        ->type_name("NAME[,NAME...]")
        ->delimiter(',')
        ->allow_extra_args(false);
}

void FlushOutput() {
    if (std::fflush(stdout) != 0)
        Fail<Error>("cannot write standard output: {}", std::generic_category().message(errno));
}

void PrintError(std::string_view message) {
    std::string line = Printable(message);
    std::ranges::replace(line, '\n', ' ');
    fmt::print(stderr, "tessera: {}\n", line);
}

}  // namespace tessera::cli

int main(int argc, char** argv) { return tessera::cli::Run(argc, argv); }
