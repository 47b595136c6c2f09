#pragma once

#include <umem/result.hpp>

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

/// Returns the error of a failed result from the enclosing function.
#define UMEM_TRY(...)                                                                              \
    do {                                                                                           \
        if (auto&& umem_tried = (__VA_ARGS__); !umem_tried) [[unlikely]] {                         \
            return umem_tried.error();                                                             \
        }                                                                                          \
    } while (false)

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
template <class... Parts>
[[gnu::cold, gnu::noinline]] std::string join(Parts... parts) {
    std::string text;
    (append(text, parts), ...);
    return text;
}

template <class... Parts>
[[gnu::cold, gnu::noinline]] error fail(errc code, Parts... parts) {
    return {code, join(std::move(parts)...)};
}

[[gnu::cold]] inline error driver_error(errc code, const char* call, std::string_view code_name,
                                        int driver_code) {
    return {code, join(call, " failed with ", code_name, " (", driver_code, ")"), driver_code};
}

/// Turns a backend's status into a result, for calls made before there is a `driver`.
template <class Status>
result<void> checked(const char* call, Status status, std::string_view (*code_name)(int)) {
    const int code = static_cast<int>(status);
    if (code == 0) {
        return {};
    }
    return driver_error(errc::driver_failure, call, code_name(code), code);
}

/// A failure that had no caller to go to, kept for the next one. The first is kept.
class kept_failure {
public:
    [[nodiscard]] bool empty() const { return static_cast<bool>(kept_); }

    void note(const result<void>& outcome) {
        if (!outcome && empty()) [[unlikely]] {
            kept_ = outcome;
        }
    }

    result<void> take() {
        if (empty()) [[likely]] {
            return {};
        }
        return std::exchange(kept_, {});
    }

private:
    result<void> kept_;
};

/// A driver call that something depends on, with no caller to try it again.
template <class Call>
result<void> persist(Call call) {
    constexpr int retries = 2;
    result<void> outcome = call();
    for (int retry = 0; !outcome && retry < retries; ++retry) {
        outcome = call();
    }
    return outcome;
}

[[gnu::cold]] inline error moved_from() {
    return fail(errc::invalid_argument, "the handle is empty, because it was moved from");
}

/// Puts the public call's name in front of a failure.
template <class T>
[[gnu::cold, gnu::noinline]] void blame(result<T>& failed, const char* call) {
    failed = failed.error().from(call);
}

template <class T>
result<T> reported_by(const char* call, result<T> outcome) {
    if (!outcome) [[unlikely]] {
        blame(outcome, call);
    }
    return outcome;
}

} // namespace umem::detail
