// The doctor's findings for people: a table, and a page with pictures.
#include <algorithm>
#include <array>

#include "base/printable.hpp"
#include "doctor.hpp"
#include "html.hpp"
#include "tessera/testing.hpp"

namespace tessera::cli {
namespace {

using probes::Finding;

constexpr std::array<std::string_view, 3> kDetailGroups{"features", "formats", "limits"};

struct Row {
    std::string name;
    /// One for each renderer that started.
    std::vector<std::string> cells{};
};

std::string Verdict(const Finding& finding) {
    if (!finding.problem.empty()) return "FALSE";
    return finding.supported ? std::string(Name(finding.proof)) : "no";
}

/// How many of the group's yeses were proved by pixels.
std::string Tally(const Examination& examination, std::string_view group) {
    int yes = 0, proved = 0;
    for (const Finding& finding : examination.findings) {
        if (finding.group != group) continue;
        if (!finding.problem.empty()) return "FALSE";
        yes += finding.supported;
        proved += finding.proof == probes::Proof::Pixels;
    }
    return fmt::format("{} of {}", proved, yes);
}

/// The heading comes first.
std::vector<Row> Matrix(const std::vector<Examination>& examinations) {
    std::vector<Row> rows{{"Capability"}};
    for (int index = 0; index < kCapabilityCount; ++index) rows.push_back({std::string(Name(Capability(index)))});
    for (const std::string_view group : kDetailGroups)
        rows.push_back({fmt::format("other {} proved by pixels", group)});
    for (const Examination& examination : examinations) {
        if (!examination.available) continue;
        auto row = rows.begin();
        (row++)->cells.push_back(examination.renderer);
        for (std::size_t index = 0; index < kCapabilityCount; ++index)
            (row++)->cells.push_back(index < examination.findings.size() ? Verdict(examination.findings[index])
                                                                         : "not run");
        for (const std::string_view group : kDetailGroups) (row++)->cells.push_back(Tally(examination, group));
    }
    return rows;
}

std::string Status(const Examination& examination) {
    if (!examination.available) return "did not start: " + examination.reason;
    return fmt::format("{} ({})", examination.driver, examination.driverKind);
}

std::string Summary(const std::vector<Examination>& examinations) {
    int count = 0;
    for (const Examination& examination : examinations) count += examination.FalseAnswers();
    return count == 0 ? "No answer was false." : fmt::format("False answers: {}.", count);
}

/// One row for each yes and each false answer.
std::string HtmlRows(const Examination& examination, std::string_view group) {
    std::string html = "<table>";
    for (int index = -1; const Finding& finding : examination.findings) {
        ++index;
        if (finding.group != group || (!finding.supported && finding.problem.empty())) continue;
        html += fmt::format("\n<tr><th>{}<small>{}</small><td class='{}'>{}<td>", EscapeHtml(finding.name),
                            index < kCapabilityCount ? Question(Capability(index)) : "", Verdict(finding),
                            Verdict(finding));
        if (finding.actual.Width() > 0)
            html += Figure("expected", finding.expected) + Figure("actual", finding.actual) +
                    Figure("difference", DifferenceImage(finding.expected, finding.actual));
        if (!finding.problem.empty())
            html += fmt::format("<pre>{}\n{}</pre>", EscapeHtml(finding.problem), EscapeHtml(finding.claim));
    }
    return html + "</table>";
}

}  // namespace

std::string AsTable(const std::vector<Examination>& examinations) {
    std::string text;
    for (const Examination& examination : examinations)
        text += fmt::format("{:12}{}\n", examination.renderer, Status(examination));
    for (const Row& row : Matrix(examinations))
        if (!row.cells.empty()) text += fmt::format("\n{:34}{:>12}", row.name, fmt::join(row.cells, ""));
    text += "\n\n";
    for (const Examination& examination : examinations)
        for (const Finding& finding : examination.findings)
            if (!finding.problem.empty())
                text += fmt::format("{}, {} (reached: {}): {}\n{}\n", examination.renderer, finding.name,
                                    Name(finding.proof), finding.problem, finding.claim);
    return Printable(text) + Summary(examinations);
}

std::string AsHtml(const std::vector<Examination>& examinations) {
    std::string html = fmt::format(
        "<!doctype html><html lang='en'><meta charset='utf-8'><title>Tessera doctor</title>\n<style>"
        "body{{font-family:sans-serif;margin:2em}}table{{border-collapse:collapse}}small{{display:block;font-weight:"
        "normal}}"
        "th,td{{border:1px solid #ccc;padding:3px "
        "10px;text-align:left}}.pixels{{background:#cfc}}.FALSE{{background:#f99}}"
        "pre{{white-space:pre-wrap}}"
        "figure{{display:inline-block;margin:2px 6px;font-size:small}}summary{{margin:.5em 0;cursor:pointer}}"
        "img{{width:96px;height:48px;image-rendering:pixelated;background:#ccc;border:1px solid #888}}"
        "</style>\n<h1>Tessera doctor</h1><p>{}</p><table>",
        Summary(examinations));
    for (const Row& row : Matrix(examinations)) {
        html += "\n<tr><th>" + row.name;
        for (const std::string& cell : row.cells) html += fmt::format("<td class='{0}'>{0}", EscapeHtml(cell));
    }
    html += "</table>";
    for (const Examination& examination : examinations) {
        html +=
            fmt::format("\n<h2>{}</h2><p>{}</p>", EscapeHtml(examination.renderer), EscapeHtml(Status(examination)));
        if (!examination.available) continue;
        html += HtmlRows(examination, "capabilities");
        for (const std::string_view group : kDetailGroups)
            html +=
                fmt::format("<details{}><summary>{}</summary>{}</details>",
                            Tally(examination, group) == "FALSE" ? " open" : "", group, HtmlRows(examination, group));
    }
    return html + "\n";
}

}  // namespace tessera::cli
