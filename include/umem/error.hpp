#pragma once

#include <umem/detail/host_memory.hpp>
#include <umem/detail/ref.hpp>
#include <umem/errc.hpp>

#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

namespace umem {

template <class T>
class result;

/// A failure. Immutable, so any thread may read it. Making or copying one never fails: if the host
/// has no memory for its message, it keeps its codes and says "no host memory".
class error {
public:
    [[gnu::cold, gnu::noinline]] error(errc code, std::string message, int driver_code = 0) noexcept
        : error(code, driver_code) {
        if (auto* made = new (std::nothrow) record{{1}, std::move(message), word_}) {
            word_ = reinterpret_cast<std::uintptr_t>(made);
        }
    }

    /// One with no message of its own.
    error(errc code, int driver_code) noexcept
        : word_(std::uint64_t{static_cast<std::uint32_t>(driver_code)} << 32U |
                static_cast<std::uint64_t>(code) << 1U | 1U) {}

    // No moves, so that an error never loses its message.
    error(const error& other) noexcept : word_(other.word_) {
        if (record* shared = record_at(word_)) {
            shared->references.fetch_add(1, std::memory_order_relaxed);
        }
    }

    error& operator=(error other) noexcept {
        std::swap(word_, other.word_);
        return *this;
    }

    UMEM_HOT ~error() {
        if (word_ != 0) [[unlikely]] {
            drop(word_);
        }
    }

    [[nodiscard]] errc code() const noexcept {
        return static_cast<errc>(static_cast<std::uint32_t>(codes()) >> 1U);
    }

    /// The driver's own code, or 0 if the driver reported nothing.
    [[nodiscard]] int driver_code() const noexcept { return static_cast<int>(codes() >> 32U); }

    /// Names the call and the cause.
    [[nodiscard]] const std::string& message() const noexcept {
        static const std::string none = "no host memory"; // Short enough to need none.
        const record* kept = record_at(word_);
        return kept != nullptr ? kept->message : none;
    }

    /// The same failure, reported by `call`.
    [[nodiscard, gnu::cold, gnu::noinline]] error from(const char* call) const noexcept {
        std::string text;
        return detail::fits_in_memory([&] { text = call + (": " + message()); })
                   ? error(code(), std::move(text), driver_code())
                   : *this;
    }

private:
    template <class T>
    friend class result;

    struct record : detail::counted {
        std::string message;
        std::uint64_t codes;
    };

    error() = default; // What a successful result holds.

    static record* record_at(std::uint64_t word) {
        return word % 2 == 0 ? reinterpret_cast<record*>(static_cast<std::uintptr_t>(word))
                             : nullptr;
    }

    [[gnu::noinline]] static void drop(std::uint64_t word) noexcept {
        if (record* shared = record_at(word)) {
            detail::owns_memory::drop(shared);
        }
    }

    [[nodiscard]] std::uint64_t codes() const {
        const record* kept = record_at(word_);
        return kept != nullptr ? kept->codes : word_;
    }

    // One word, so that success costs a store and a test: a record's address or, if odd, the codes.
    std::uint64_t word_ = 0;
};

/// What `result::value()` throws. Its `code()` is the error's.
class [[gnu::visibility("default")]] exception : public std::system_error {
public:
    explicit exception(const umem::error& failure)
        : system_error(base_for(failure.code())), error_(failure) {}

    [[nodiscard]] const char* what() const noexcept override { return error_.message().c_str(); }
    [[nodiscard]] const umem::error& error() const noexcept { return error_; }

private:
    /// The base copies its category's words. With no memory for those, it gets one that has none.
    static std::system_error base_for(errc code) {
        struct wordless_category : detail::errc_category {
            [[nodiscard]] std::string message(int /*code*/) const override { return {}; }
        };
        static const wordless_category wordless;
        std::optional<std::system_error> made;
        return detail::fits_in_memory([&] { made.emplace(make_error_code(code)); })
                   ? *made
                   : std::system_error(static_cast<int>(code), wordless);
    }

    umem::error error_;
};

} // namespace umem
