#pragma once

#include "platform/backend.hpp"

namespace suite {

/// The queue of umem's own maps and of buffers' copies, which nothing public reaches.
inline queue_handle own_queue_of(const device& gpu) {
    return umem::detail::internals::handle_of(gpu)->own_queue->native();
}

} // namespace suite
