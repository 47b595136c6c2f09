#pragma once

#include <umem/detail/host_memory.hpp>
#include <umem/detail/ref.hpp>

#include <cstdint>
#include <exception>
#include <new>
#include <string>
#include <utility>

namespace umem {

/// Why a call failed.
enum class errc {
    invalid_argument = 1, ///< A null handle, a bad alignment, a range past its block.
    unsupported,          ///< The device lacks something that the call needs.
    too_large,            ///< The device allows no allocation of this size.
    out_of_memory,        ///< The heap's limit, or the device's or the host's memory, is used up.
    unknown_pointer,      ///< The pointer is not in a live block of this heap or device.
    invalid_free,         ///< The block is already free, or the pointer is not its start.
    overlap,              ///< The range overlaps one that is registered or mapped.
    not_present,          ///< The range is not in the map table.
    inside_callable,      ///< The call is not allowed inside a submit's callable or a host task.
    driver_failure,       ///< A driver call failed.
    work_failed,          ///< Submitted work ended in failure.
    device_lost,          ///< The device no longer answers. Every later call says the same.
    closed,               ///< The queue was detached, or the device shut down or abandoned.
    capturing,            ///< The call needs a stream that is being captured into a graph.
    view_open,            ///< A submit names a buffer that has an open view.
    still_taken, ///< A submit failed and could not give its memory back. The next wait does.
    no_device,   ///< `open_default` found no device that it could use.
    io_failure,  ///< A trace's file cannot be written.
};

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

/// What `result::value()` throws.
class exception : public std::exception {
public:
    explicit exception(const umem::error& failure) : error_(failure) {}

    [[nodiscard]] const char* what() const noexcept override { return error_.message().c_str(); }
    [[nodiscard]] const umem::error& error() const noexcept { return error_; }

private:
    umem::error error_;
};

} // namespace umem
