#pragma once

#include <umem/detail/device_choice.hpp>

namespace umem::detail {

/// The context and queue that `open_default` made. An adopted device has none.
template <class Backend>
struct own_handles {
    void destroy() {}
};

template <is_built_in Backend>
struct own_handles<Backend> {
    void destroy() { device_finder<Backend>::destroy(id, context, queue); }

    Backend::device_type id{};
    built_in<Backend>::context context{};
    Backend::queue_type queue{};
};

} // namespace umem::detail
