#pragma once

#include <umem/device.hpp>
#include <umem/misuse.hpp>

#include <string_view>

namespace umem {

/// What `open_default` gives. The driver's handles belong to `device`, and last until that is shut
/// down or its last handle goes, so any member may be copied out and outlive the rest.
template <backend Backend>
struct default_device {
    umem::device<Backend> device;
    umem::queue<Backend> queue;                 ///< `queue.native()` is the driver's.
    detail::built_in<Backend>::context context; ///< HIP's is empty.
    Backend::device_type id;
};

namespace detail {

template <backend Backend>
struct opener {
    static result<default_device<Backend>> open(std::string_view wanted)
        requires is_built_in<Backend>;
};

} // namespace detail

/// Opens a device with a new context and queue, for examples and first experiments. It takes the
/// first GPU that umem can use, or else another device, and reads no environment variable.
///
/// `wanted` narrows the choice: "gpu", "cpu", one digit for a place in the driver's list, or part
/// of a device's or platform's name in any case. With no match it fails with `errc::no_device`, and
/// lists the devices.
template <backend Backend>
    requires detail::is_built_in<Backend>
result<default_device<Backend>> open_default(std::string_view wanted = {}) {
    return detail::opener<Backend>::open(wanted);
}

/// The same. Null is no wish, so this takes what `std::getenv` returns.
template <backend Backend>
    requires detail::is_built_in<Backend>
result<default_device<Backend>> open_default(const char* wanted) {
    return open_default<Backend>(std::string_view(wanted != nullptr ? wanted : ""));
}

/// @cond
template <backend Backend>
    requires(!detail::is_built_in<Backend>)
misuse::no_default_device open_default(std::string_view = {});
/// @endcond

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/open_default.hpp>
#endif
