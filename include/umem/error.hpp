#pragma once

#include <umem/detail/ref.hpp>

#include <exception>
#include <string>
#include <utility>

namespace umem {

/// Why a call failed.
enum class errc {
    invalid_argument = 1, ///< A null handle, a bad alignment, a range past its block.
    unsupported,          ///< The device lacks something that the call needs.
    too_large,            ///< The device allows no allocation of this size.
    out_of_memory,        ///< The heap's limit or the device's memory is used up.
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
};

template <class T>
class result;

/// A failure. Immutable, so any thread may read it. Copying one never fails.
class error {
public:
    [[gnu::cold, gnu::noinline]] error(errc code, std::string message, int driver_code = 0)
        : record_(new record{{}, std::move(message), code, driver_code}) {}

    // No moves, so that an error never loses its message.
    error(const error&) = default;
    error& operator=(const error&) = default;
    ~error() = default;

    [[nodiscard]] errc code() const noexcept { return record_->code; }

    /// The driver's own code, or 0 if the driver reported nothing.
    [[nodiscard]] int driver_code() const noexcept { return record_->driver_code; }

    /// Names the call and the cause.
    [[nodiscard]] const std::string& message() const noexcept { return record_->message; }

    /// The same failure, reported by `call`.
    [[nodiscard, gnu::cold, gnu::noinline]] error from(const char* call) const {
        return {code(), std::string(call) + ": " + message(), driver_code()};
    }

private:
    template <class T>
    friend class result;

    struct record : detail::counted {
        std::string message;
        errc code;
        int driver_code;
    };

    error() = default; // What a successful result holds.

    // One pointer, so that success costs a store and a test.
    detail::ref<record> record_;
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
