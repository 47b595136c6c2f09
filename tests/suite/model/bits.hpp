// The bit of each handle and pool in the model's sets.
#pragma once

#include "promises.hpp"

namespace suite::model {

constexpr handle_set object_bit(std::size_t number) {
    return handle_set{1} << number;
}

constexpr handle_set queue_bit(std::size_t queue) {
    return object_bit(max_objects + queue);
}

constexpr handle_set heap_bit(std::size_t heap) {
    return queue_bit(max_queues + heap);
}

constexpr handle_set event_bit(std::size_t event) {
    return heap_bit(max_heaps + event);
}

constexpr handle_set gate_bit(std::size_t gate) {
    return event_bit(max_signals + gate);
}

inline constexpr handle_set device_bit = gate_bit(max_signals);

constexpr pool_set blocks_of(std::size_t heap) {
    return pool_set{1} << heap;
}

constexpr pool_set ranges_of(std::size_t heap) {
    return blocks_of(max_heaps + heap);
}

/// Under zero-copy it stands for all ordinary host memory.
inline constexpr pool_set mirror_pool = ranges_of(max_heaps);

} // namespace suite::model
