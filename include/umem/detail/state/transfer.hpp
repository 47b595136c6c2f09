#pragma once

#include <umem/detail/pool/slab.hpp>
#include <umem/detail/state/queue_state.hpp>

#include <list>
#include <vector>

namespace umem::detail {

enum class direction : std::uint8_t { to_device, to_host };

/// One map or unmap.
template <backend B>
struct moved_window {
    /// Once its batch has failed, and so has ended. The commands before the one that failed did
    /// not.
    [[nodiscard]] bool has_failed() const {
        return !end || !persist([&] { return end->wait(); }) || end->has_failed();
    }

    block window;
    fence<B> end; ///< None where work that fails loses the device.
};

/// A batch of maps or unmaps on one queue. A host task is one too, with nothing to move.
template <backend B>
struct transfer {
    queue_state<B>* lane = nullptr;
    std::uint64_t number = 0; ///< Counts its heap's transfers.
    direction way = direction::to_host;
    fence<B> end;
    std::vector<moved_window<B>> windows; ///< What it maps or unmaps, to undo if it fails.
    std::vector<slab*> slabs;             ///< Those that wait for it.
};

/// A heap's unfinished transfers on one queue. They end in order.
template <backend B>
struct transfer_lane {
    ref<queue_state<B>> queue;
    std::list<transfer<B>> pending;
};

/// The map state of a slab that is withdrawn from its pool.
template <backend B>
struct held_slab {
    slab* record = nullptr;
    transfer<B>* awaits = nullptr; ///< Its latest transfer, until that has ended.
    bool taken = false;            ///< Work may have used it. Otherwise it is only being mapped.
    bool returning = false;        ///< It is the host's again when `awaits` ends.
    bool retired = false;          ///< It is empty, and reopens when its own work has ended.
};

} // namespace umem::detail
