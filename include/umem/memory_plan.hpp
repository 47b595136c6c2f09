#pragma once

#include <umem/block_info.hpp>

#include <string>

namespace umem {

/// What a policy decides. Pooling, map state and release follow from it. `plan_first_kind` makes
/// one, and `make_heap` refuses one that the device lacks the memory for, or that would lose
/// stores.
struct memory_plan {
    memory_kind kind{};

    /// The host and the device take turns: a submit takes the heap, and a wait gives it back.
    bool changes_hands = false;

    /// Changing hands takes an unmap or a map.
    bool needs_maps = false;

    /// The host and a running kernel can exchange values atomically.
    bool atomics = false;

    /// Each block has a driver allocation to itself, so the sides can hold different blocks of
    /// memory that allows no concurrent access.
    bool solitary = false;

    /// What was chosen, in words.
    std::string reason{};
};

} // namespace umem
