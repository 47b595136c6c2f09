#pragma once

#include <umem/detail/host_memory.hpp>
#include <umem/detail/join.hpp>
#include <umem/result.hpp>

#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

/// Returns the error of a failed result from the enclosing function.
#define UMEM_TRY(...)                                                                              \
    do {                                                                                           \
        if (auto&& umem_tried = (__VA_ARGS__); !umem_tried) [[unlikely]] {                         \
            return umem_tried.error();                                                             \
        }                                                                                          \
    } while (false)

namespace umem::detail {

/// An error with the driver's code, whose message is `parts`, joined.
template <class... Parts>
[[gnu::cold, gnu::noinline]] error fail_with(errc code, int driver_code, Parts... parts) noexcept {
    std::string text;
    return fits_in_memory([&] { (append(text, parts), ...); })
               ? error(code, std::move(text), driver_code)
               : error(code, driver_code);
}

template <class... Parts>
[[gnu::cold]] error fail(errc code, Parts... parts) noexcept {
    return fail_with(code, 0, std::move(parts)...);
}

[[gnu::cold]] inline error driver_error(errc code, const char* call, std::string_view code_name,
                                        int driver_code) {
    return fail_with(code, driver_code, call, " failed with ", code_name, " (", driver_code, ")");
}

[[gnu::cold]] inline error no_host_memory() {
    return fail(errc::out_of_memory, "the host is out of memory");
}

#if defined(__cpp_exceptions)
/// The error for the exception that is being handled. It throws any but the host's refusals again.
[[gnu::cold, gnu::noinline]] inline error caught_refusal() {
    try {
        throw;
    } catch (const std::bad_alloc&) {
        return no_host_memory();
    } catch (const exception&) {
        throw;
    } catch (const std::system_error& refusal) {
        return fail(errc::out_of_memory, "the host cannot start a thread: ", refusal.what());
    }
}
#endif

/// The result of `action()`, or an error if the host refuses it memory or a thread.
template <class Action>
UMEM_HOT std::invoke_result_t<Action&> attempt(Action action) {
#if defined(__cpp_exceptions)
    try {
        return action();
    } catch (...) {
        return caught_refusal();
    }
#else
    return action();
#endif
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

/// A step that something depends on, with no caller to try it again.
template <class Call>
result<void> persist(Call call) {
    constexpr int retries = 2;
    result<void> outcome;
    for (int tries = 0; tries <= retries; ++tries) {
        outcome = attempt(call);
        if (outcome) {
            break;
        }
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

/// Runs the body of the public function `call`.
template <class Body>
auto public_call(const char* call, Body body) {
    return reported_by(call, attempt(body));
}

} // namespace umem::detail
