#pragma once

#include <umem/error.hpp>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>

namespace umem {

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void stop(const error& failure) noexcept {
    std::fprintf(stderr, "umem: %s\n", failure.message().c_str());
    std::abort();
}

[[noreturn, gnu::cold, gnu::noinline]] inline void raise(const error& failure) {
#if defined(__cpp_exceptions)
    throw exception(failure);
#else
    stop(failure);
#endif
}

[[noreturn, gnu::cold, gnu::noinline]] inline void raise_no_error() {
    raise({errc::invalid_argument, "result::error: the call succeeded, so there is no error"});
}

} // namespace detail

/// Success or an error. As thread-safe as a plain variable.
///
/// `value()` on an error, and `error()` on a success, throw `umem::exception`. Under
/// `-fno-exceptions` they print the message and abort.
template <>
class [[nodiscard]] result<void> {
public:
    result() = default;
    result(const umem::error& failure) : error_(failure) {}

    explicit operator bool() const noexcept { return error_.word_ == 0; }

    void value() const {
        if (!*this) [[unlikely]] {
            detail::raise(error_);
        }
    }

    [[nodiscard]] const umem::error& error() const& {
        if (*this) {
            detail::raise_no_error();
        }
        return error_;
    }

    [[nodiscard]] umem::error error() && { return error(); }

private:
    umem::error error_;
};

/// A value or an error. As thread-safe as a plain variable.
///
/// Asking for the one that it does not hold throws `umem::exception`, or under `-fno-exceptions`
/// prints the message and aborts.
template <class T>
class [[nodiscard]] result {
public:
    result(T value) : value_(std::move(value)) {}
    result(const umem::error& failure) : outcome_(failure) {}

    explicit operator bool() const noexcept { return static_cast<bool>(outcome_); }

    T& value() & {
        outcome_.value();
        return *value_;
    }

    const T& value() const& { // NOLINT(modernize-use-nodiscard): also called just to check
        outcome_.value();
        return *value_;
    }

    /// By value, so that a range-for over `call().value()` does not dangle.
    T value() && { return std::move(value()); }

    [[nodiscard]] const umem::error& error() const& { return outcome_.error(); }
    [[nodiscard]] umem::error error() && { return error(); }

private:
    result<void> outcome_;
    std::optional<T> value_;
};

} // namespace umem
