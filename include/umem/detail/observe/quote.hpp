// Writes a user's text as a JSON string, which is also safe to print on a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace umem::detail {

/// Longer text is cut short.
inline constexpr std::size_t max_quoted_bytes = 1024;

struct utf8_character {
    char32_t code = 0;
    std::size_t bytes = 0; ///< 0 if it is not well formed.
};

/// `text` is not empty.
constexpr utf8_character first_character(std::string_view text) {
    const auto byte = [&](std::size_t index) -> char32_t {
        return static_cast<unsigned char>(text[index]);
    };
    if (byte(0) < 0x80) {
        return {byte(0), 1};
    }
    const std::size_t bytes = byte(0) >= 0xF0 ? 4 : byte(0) >= 0xE0 ? 3 : 2;
    if (byte(0) < 0xC0 || byte(0) >= 0xF8 || text.size() < bytes) {
        return {};
    }
    char32_t code = byte(0) & (0x7FU >> bytes);
    for (std::size_t index = 1; index < bytes; ++index) {
        if ((byte(index) & 0xC0U) != 0x80) {
            return {};
        }
        code = (code << 6U) | (byte(index) & 0x3FU);
    }
    const char32_t least = bytes == 4 ? 0x10000 : bytes == 3 ? 0x800 : 0x80;
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least || code > 0x10FFFF || is_surrogate ? utf8_character{}
                                                           : utf8_character{code, bytes};
}

constexpr bool is_plain(char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
}

/// Appends what goes between the quotes: at most six bytes for each of `max_quoted_bytes`, and a
/// few more. Each byte that is not part of a UTF-8 character becomes U+FFFD.
inline void append_escaped(std::string& out, std::string_view text) {
    constexpr std::string_view hex = "0123456789abcdef";
    std::size_t done = 0;
    while (done < text.size() && done < max_quoted_bytes && is_plain(text[done])) {
        ++done;
    }
    out += text.substr(0, done); // Usually all of it.
    while (done < text.size()) {
        if (done >= max_quoted_bytes) {
            out += "...";
            return;
        }
        const auto [code, bytes] = first_character(text.substr(done));
        if (bytes == 0) {
            out += "\\ufffd";
        } else if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
            out += "\\u00";
            out += hex[code / 16];
            out += hex[code % 16];
        } else {
            out += code == '"' || code == '\\' ? "\\" : "";
            out += text.substr(done, bytes);
        }
        done += bytes == 0 ? 1 : bytes;
    }
}

inline void append_quoted(std::string& out, std::string_view text) {
    out += '"';
    append_escaped(out, text);
    out += '"';
}

} // namespace umem::detail
