// Builds the text of messages.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace umem::detail {

inline void append(std::string& text, const char* part) {
    text += part;
}

inline void append(std::string& text, std::string_view part) {
    text += part;
}

inline void append(std::string& text, std::integral auto number) {
    text += std::to_string(number);
}

inline void append(std::string& text, const void* pointer) {
    std::array<char, 2 * sizeof(pointer)> digits{};
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    text += "0x";
    text.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), address, 16).ptr);
}

/// Joins words, numbers and pointers. Out of line, to keep messages off the hot paths. Parts
/// go by value, so that all string literals are one type.
template <class... Parts> // NOLINTNEXTLINE(performance-unnecessary-value-param)
[[gnu::cold, gnu::noinline]] std::string join(Parts... parts) {
    std::string text;
    (append(text, parts), ...);
    return text;
}

} // namespace umem::detail
