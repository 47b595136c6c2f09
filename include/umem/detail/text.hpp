#pragma once

#include <string>
#include <string_view>

namespace umem::detail {

/// Lower case, without spaces, hyphens and underscores.
inline std::string folded(std::string_view text) {
    std::string letters;
    for (const char letter : text) {
        if (std::string_view(" \t\r\n-_").find(letter) == std::string_view::npos) {
            letters +=
                'A' <= letter && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        }
    }
    return letters;
}

} // namespace umem::detail
