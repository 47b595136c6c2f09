#pragma once

#include <memory>
#include <type_traits>

namespace support {

template <auto Release>
struct releaser {
    void operator()(auto* handle) const { static_cast<void>(Release(handle)); }
};

/// A driver's handle, released at the end of its scope.
template <class Handle, auto Release>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, releaser<Release>>;

} // namespace support
