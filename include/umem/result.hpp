#pragma once

#include <umem/error.hpp>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>
#include <variant>

namespace umem {

namespace detail {

[[noreturn, gnu::cold]] inline void raise(const error& failure) {
#if defined(__cpp_exceptions)
    throw exception(failure);
#else
    std::fprintf(stderr, "umem: %s\n", failure.message().c_str());
    std::abort();
#endif
}

[[noreturn, gnu::cold]] inline void raise_no_error() {
    raise({errc::invalid_argument, "result::error: the call succeeded, so there is no error"});
}

} // namespace detail

/// A value or an error. As thread-safe as a plain variable.
///
/// `value()` on an error, and `error()` on a value, throw `umem::exception`. Under
/// `-fno-exceptions` they print the message and abort.
template <class T>
class [[nodiscard]] result {
public:
    result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
    result(umem::error failure) : state_(std::in_place_index<1>, std::move(failure)) {}

    explicit operator bool() const noexcept { return state_.index() == 0; }

    T& value() & {
        require_value();
        return *std::get_if<0>(&state_);
    }

    const T& value() const& { // NOLINT(modernize-use-nodiscard): also called just to check
        require_value();
        return *std::get_if<0>(&state_);
    }

    /// By value, so that a range-for over `call().value()` does not dangle.
    T value() && { return std::move(value()); }

    [[nodiscard]] const umem::error& error() const& {
        if (*this) {
            detail::raise_no_error();
        }
        return *std::get_if<1>(&state_);
    }

    [[nodiscard]] umem::error error() && { return error(); }

private:
    void require_value() const {
        if (!*this) [[unlikely]] {
            detail::raise(error());
        }
    }

    std::variant<T, umem::error> state_;
};

/// Success or an error.
template <>
class [[nodiscard]] result<void> {
public:
    // User-provided, so that `return {}` does not zero the room for the error.
    result() noexcept : error_(std::nullopt) {}
    result(umem::error failure) : error_(std::move(failure)) {}

    explicit operator bool() const noexcept { return !error_.has_value(); }

    void value() const {
        if (error_) [[unlikely]] {
            detail::raise(*error_);
        }
    }

    [[nodiscard]] const umem::error& error() const& {
        if (!error_) {
            detail::raise_no_error();
        }
        return *error_;
    }

    [[nodiscard]] umem::error error() && { return error(); }

private:
    std::optional<umem::error> error_;
};

} // namespace umem
