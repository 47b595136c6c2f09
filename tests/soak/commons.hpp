// What the workers of a soak share.
#pragma once

#include "contents.hpp"
#include <suite/platform/platform.hpp>

#include <umem/copier.hpp>
#include <umem/map_table.hpp>

#include <array>
#include <mutex>
#include <optional>
#include <shared_mutex>

namespace soak {

/// A driver queue that lasts as long as umem's handle to it.
template <class Backend>
struct owned_queue {
    owned_queue(const umem::device<Backend>& gpu, suite::queue_order order)
        : native(suite::the_session(), order), queue(gpu.adopt(native.handle()).value()) {}

    suite::platform::native_queue native;
    umem::queue<Backend> queue;
};

/// Memory with known contents. With no address there is none.
struct piece {
    int* at = nullptr;
    contents expected;
};

/// A block on its way to another thread, with the end of the work on it.
template <class Backend>
struct parcel {
    piece block;
    std::optional<umem::event<Backend>> ready;
};

/// Where threads swap the blocks of one heap. Thread-safe.
template <class Backend>
class exchange {
public:
    static constexpr std::size_t places = 8;

    parcel<Backend> swap(std::size_t place, parcel<Backend> left) {
        const std::lock_guard lock(mutex_);
        return std::exchange(parcels_.at(place), std::move(left));
    }

private:
    std::mutex mutex_;
    std::array<parcel<Backend>, places> parcels_;
};

template <class Backend>
struct commons {
    /// So that copies of any size go through the ring, with few threads.
    static umem::copier_options staging() {
        return {.threads = 2, .piece_bytes = 128 << 10, .min_staged_bytes = 32 << 10};
    }

    umem::device<Backend> gpu =
        std::apply([](const auto&... each) { return umem::device<Backend>::adopt(each...); },
                   suite::the_session().arguments())
            .value();
    owned_queue<Backend> shared_queue{gpu, suite::queue_order::in_order};

    /// The only heap that a submit with no use list takes.
    umem::basic_heap<Backend> shared_heap = umem::make_heap<umem::CoarseGrainMapped>(gpu).value();
    /// Shared to submit on that heap, and exclusive to wait for it and touch it.
    std::shared_mutex shared_heap_turn;
    exchange<Backend> shared_blocks;

    umem::basic_heap<Backend> device_heap =
        umem::make_heap<umem::DeviceOnly>(gpu, {.named_only = true}).value();
    exchange<Backend> device_blocks;

    umem::copier<Backend> copier = umem::make_copier(gpu, staging()).value();
    umem::map_table<Backend> table = umem::make_map_table(device_heap, staging()).value();
};

} // namespace soak
