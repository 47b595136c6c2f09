// A program of umem calls, as data.
#pragma once

#include "machine.hpp"

#include <drivers/control.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace suite::model {

inline constexpr std::size_t max_steps = 128;
inline constexpr std::size_t max_threads = 3;
inline constexpr std::size_t max_queues = 4;
inline constexpr std::size_t max_heaps = 4;
inline constexpr std::size_t max_objects = 32;
inline constexpr std::size_t max_signals = 4; ///< Of events, and of gates.

inline constexpr std::size_t least_slab = std::size_t{64} << 10U;

/// program_text.cpp shows the call that each stands for.
enum class verb : std::uint8_t {
    allocate,
    allocate_on,
    make_array,
    make_buffer,
    make_buffer_over,
    free,
    free_on,
    register_range,
    unregister_range,
    store,
    load,
    write_back,
    kernel,
    task,
    copy,
    copy_and_finish,
    staged_copy,
    fill,
    migrate,
    submit_nothing,
    record,
    wait_for,
    hold,
    open,
    finish,
    guard,
    already_waited,
    finish_without_remap,
    finish_device,
    finish_using,
    wait,
    wait_without_remap,
    poll,
    poll_without_remap,
    glance,
    map,
    enter,
    exit,
    update_to,
    update_from,
    reserve,
    trim,
    drop_event,
    drop_heap,
    drop_queue,
    detach,
    drop_device,
    shutdown,
};

/// Programs use only a window of each object, so that large ones cost little and accesses meet.
struct shape {
    std::size_t bytes = 0;
    std::size_t alignment = 0; ///< 0 for the default.
    std::size_t window_start = 0;
    std::size_t window = 0;
};

/// In the window of a block, buffer, array of ordinary memory, or map-table mirror.
struct place {
    std::size_t object = 0;
    std::size_t offset = 0;
};

enum class naming : std::uint8_t { objects, heaps, unlisted };

/// Each verb reads only some of the fields.
struct step {
    verb what{};
    std::size_t thread = 0;
    bool joins = false; ///< It starts once the earlier steps of every thread have returned.

    std::size_t queue = 0;
    std::size_t heap = 0;
    std::size_t signal = 0; ///< An event or a gate.
    place to{};
    place from{};
    shape size{};
    std::size_t bytes = 0;
    std::size_t rows = 1;    ///< A copy leaves as many bytes as it writes between its rows.
    std::size_t pattern = 1; ///< The size of a fill's.
    std::uint8_t value = 0;

    naming names = naming::objects;
    bool indirect = false;
    bool discards = false; ///< What a buffer held.
    bool frees = false;    ///< A callable frees its source after the launch.
    bool fails = false;    ///< And then reports a failure.
    bool copies = false;   ///< map::to or map::from.
    bool always = false;
    bool removes = false;

    [[nodiscard]] std::size_t target_span() const { return ((2 * rows) - 1) * bytes; }

    /// What a store, or a fill's pattern, has at `index`.
    [[nodiscard]] std::uint8_t byte_at(std::size_t index) const {
        return static_cast<std::uint8_t>(value + (7 * index) + (index >> 8U));
    }
};

struct heap_choice {
    std::size_t sort = 0;
    bool named_only = false;
    bool caches = true;
    bool on_touch = false;
    std::size_t most_slabs = 0; ///< `max_bytes`, in the least slabs. 0 for no limit.
};

struct program {
    std::uint64_t seed = 0; ///< It also gives the schedule, and the order of the last drops.
    strict::schedule schedule{};
    bool small_slabs = false; ///< A strict driver allows no allocation over the least slab.
    std::size_t threads = 1;
    std::vector<bool> out_of_order; ///< For each queue.
    std::vector<heap_choice> heaps;
    std::size_t table = 0;
    std::vector<step> steps;
};

std::string describe(const program& shown, const machine& on);

} // namespace suite::model
