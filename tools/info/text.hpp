// Lays out plain text for a terminal.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

namespace info {

/// `value` with three significant digits, or with all its whole ones.
inline std::string figure(double value) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%.*f",
                  int{value < 100} + int{value < 10} + int{value < 1}, value);
    return text.data();
}

/// Breaks `text` at spaces so that it ends by column 100, given that it starts at `indent`.
inline std::string wrapped(std::string text, std::size_t indent) {
    const std::size_t room = std::max<std::size_t>(100, indent + 30) - indent;
    std::string lines;
    while (text.size() > room && text.rfind(' ', room) != std::string::npos) {
        const std::size_t space = text.rfind(' ', room);
        lines += text.substr(0, space) + "\n" + std::string(indent, ' ');
        text.erase(0, space + 1);
    }
    return lines + text + "\n";
}

inline std::string paragraph(const std::string& text) {
    return "  " + wrapped(text, 2);
}

using row = std::vector<std::string>;

/// Columns that line up. A row's last cell wraps, and in a short row it spans the rest.
inline std::string columns(const std::vector<row>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const row& cells : rows) {
        for (std::size_t column = 0; column + 1 < cells.size(); ++column) {
            widths[column] = std::max(widths[column], cells[column].size() + 2);
        }
    }
    std::string text;
    for (const row& cells : rows) {
        std::string line = "  ";
        for (std::size_t column = 0; column + 1 < cells.size(); ++column) {
            line += cells[column] + std::string(widths[column] - cells[column].size(), ' ');
        }
        text += line + wrapped(cells.back(), line.size());
    }
    return text;
}

} // namespace info
