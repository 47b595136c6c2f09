// Why a call failed, and how that fits std::error_code.
#pragma once

#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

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

namespace detail {

/// Shared libraries share one where the loader lets them, and else know each other's by name.
class [[gnu::visibility("default")]] errc_category : public std::error_category {
public:
    [[nodiscard]] const char* name() const noexcept override { return "umem"; }

    [[nodiscard]] std::string message(int code) const override { return meaning_of(code).words; }

    [[nodiscard]] std::error_condition default_error_condition(int code) const noexcept override {
        const std::errc portable = meaning_of(code).portable;
        return portable != std::errc{} ? portable : std::error_condition(code, *this);
    }

    using std::error_category::equivalent;

    [[nodiscard]] bool equivalent(int code,
                                  const std::error_condition& condition) const noexcept override {
        return default_error_condition(code) == condition ||
               (is_umems(condition.category()) && condition.value() == code);
    }

    static bool is_umems(const std::error_category& category) noexcept {
        return std::string_view(category.name()) == "umem";
    }

private:
    struct meaning {
        const char* words;
        std::errc portable{};
    };

    static meaning meaning_of(int code) noexcept {
        switch (static_cast<errc>(code)) {
        case errc::invalid_argument:
            return {"invalid argument", std::errc::invalid_argument};
        case errc::unsupported:
            return {"not supported by the device", std::errc::not_supported};
        case errc::too_large:
            return {"too large for the device", std::errc::not_enough_memory};
        case errc::out_of_memory:
            return {"out of memory", std::errc::not_enough_memory};
        case errc::unknown_pointer:
            return {"unknown pointer", std::errc::bad_address};
        case errc::invalid_free:
            return {"invalid free", std::errc::invalid_argument};
        case errc::overlap:
            return {"ranges overlap"};
        case errc::not_present:
            return {"range not in the map table"};
        case errc::inside_callable:
            return {"not allowed inside a callable", std::errc::resource_deadlock_would_occur};
        case errc::driver_failure:
            return {"a driver call failed", std::errc::io_error};
        case errc::work_failed:
            return {"submitted work failed"};
        case errc::device_lost:
            return {"device lost", std::errc::no_such_device};
        case errc::closed:
            return {"queue or device closed"};
        case errc::capturing:
            return {"stream is being captured", std::errc::device_or_resource_busy};
        case errc::view_open:
            return {"buffer has an open view", std::errc::device_or_resource_busy};
        case errc::still_taken:
            return {"the device still has the memory"};
        case errc::no_device:
            return {"no usable device", std::errc::no_such_device};
        case errc::io_failure:
            return {"cannot write a file", std::errc::io_error};
        }
        return {code == 0 ? "success" : "unknown umem error"};
    }
};

} // namespace detail

/// The category of `errc`, named "umem".
[[nodiscard, gnu::visibility("default")]] inline const std::error_category&
error_category() noexcept {
    static const detail::errc_category only;
    return only;
}

[[nodiscard]] inline std::error_code make_error_code(errc code) noexcept {
    return {static_cast<int>(code), error_category()};
}

/// True too for a code from a shared library that has its own copy of the category.
[[nodiscard]] inline bool operator==(const std::error_code& given, errc code) noexcept {
    return given.value() == static_cast<int>(code) &&
           detail::errc_category::is_umems(given.category());
}

[[nodiscard]] inline bool operator==(errc code, std::errc condition) noexcept {
    return make_error_code(code) == std::make_error_condition(condition);
}

} // namespace umem

template <>
struct std::is_error_code_enum<umem::errc> : std::true_type {};
