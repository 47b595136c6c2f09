// What a captured graph keeps from being reused.
#pragma once

#include <umem/access.hpp>
#include <umem/detail/state/buffer_state.hpp>
#include <umem/detail/state/range_table.hpp>
#include <umem/use.hpp>

#include <atomic>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

namespace umem::detail {

struct graph_token : counted {
    std::atomic<bool> released{false};
};

/// One graph's claim on one heap. Guarded by the device's lock.
struct graph_hold {
    [[nodiscard]] bool covers(const block& freed) const {
        const std::uintptr_t begin = address_of(freed.address());
        return covers_all || last_overlapping(runs, begin, begin + 1,
                                              [](std::size_t size) { return size; }) != runs.end();
    }

    ref<graph_token> graph;
    bool covers_all = false;                      ///< Until its capture ends.
    std::map<std::uintptr_t, std::size_t> runs{}; ///< The sizes of what it covers, by address.
    std::vector<block> kept{};                    ///< Freed, and covered.
};

/// A capture, and then its graph. Destroying it releases its holds and buffers, so it may not be
/// done under the device's lock.
template <backend B>
struct capture_state {
    capture_state() = default;
    capture_state(const capture_state&) = delete;
    capture_state& operator=(const capture_state&) = delete;
    ~capture_state() { token->released.store(true, std::memory_order_release); }

    const ref<graph_token> token = make_ref<graph_token>();
    std::vector<ref<heap_state<B>>> heaps;
    std::unordered_map<buffer_state<B>*, std::pair<buffer_handle<B>, access>> buffers;
    bool uses_host = false;
    std::vector<use> replay_uses; ///< All of the above, once the capture has ended.
};

} // namespace umem::detail
