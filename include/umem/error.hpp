#pragma once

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
    inside_callable,      ///< The call is not allowed inside a submit's callable or a host task.
    driver_failure,       ///< A driver call failed.
    work_failed,          ///< Submitted work ended in failure.
    device_lost,          ///< The device no longer answers. Every later call says the same.
    closed,               ///< The queue was detached, or the device shut down or abandoned.
};

/// A failure. Immutable, so any thread may read it.
class error {
public:
    error(errc code, std::string message, int driver_code = 0)
        : message_(std::move(message)), code_(code), driver_code_(driver_code) {}

    [[nodiscard]] errc code() const noexcept { return code_; }

    /// The driver's own code, or 0 if the driver reported nothing.
    [[nodiscard]] int driver_code() const noexcept { return driver_code_; }

    /// Names the call and the cause.
    [[nodiscard]] const std::string& message() const noexcept { return message_; }

    /// The same failure, reported by `call`.
    [[nodiscard]] error from(const char* call) const {
        return {code_, std::string(call) + ": " + message_, driver_code_};
    }

private:
    std::string message_;
    errc code_;
    int driver_code_;
};

/// What `result::value()` throws.
class exception : public std::exception {
public:
    explicit exception(umem::error failure) : error_(std::move(failure)) {}

    [[nodiscard]] const char* what() const noexcept override { return error_.message().c_str(); }
    [[nodiscard]] const umem::error& error() const noexcept { return error_; }

private:
    umem::error error_;
};

} // namespace umem
