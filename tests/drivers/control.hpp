// Inspects and steers a strict driver: the OpenCL layer or the simulator, whichever the program
// links. On a real driver counts stay zero and settings have no effect.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace strict {

/// Whether a strict driver serves this process. Level Zero's does so from zeInit on.
bool active();

enum class breach_kind : std::uint8_t {
    use_while_mapped,     ///< A command on a write-mapped allocation; a write to a read-mapped one.
    use_before_unmap,     ///< The same, where the unmap is enqueued but not ordered first.
    unordered_map,        ///< A map not ordered after a command, or after an unmap of its range.
    overlapping_map,      ///< A map of bytes that are mapped already.
    surplus_unmap,        ///< An unmap of a pointer that is not mapped.
    unordered_unmap,      ///< An unmap not ordered after its map.
    out_of_range,         ///< An empty map, or a map, copy, fill or migration past the end.
    bad_map_flags,        ///< WRITE_INVALIDATE_REGION mixed with other flags, or unknown flags.
    free_while_mapped,    ///< A free with a map that has no unmap.
    free_in_use,          ///< A free not ordered after every command, map and unmap.
    free_with_buffer,     ///< A free of SVM that an unreleased buffer was made over.
    bad_free,             ///< A free of anything but the base of a live allocation.
    use_after_free,       ///< A command on a freed allocation.
    unknown_pointer,      ///< A command that needs SVM was given something else.
    undeclared_pointer,   ///< A kernel touched an allocation that it was not given.
    unflushed_wait,       ///< A wait list names an unflushed command of another queue.
    unflushed_poll,       ///< Endless status queries of an unflushed command.
    wrong_context,        ///< A queue, event or allocation of another context.
    overlapping_copy,     ///< A copy whose source and destination overlap.
    overlapping_buffers,  ///< Two CL_MEM_USE_HOST_PTR buffers that share memory.
    bad_pitch,            ///< Too small, not whole rows, or unequal within one buffer.
    bad_fill_pattern,     ///< Not a power of two up to 128 bytes that divides address and size.
    blocking_in_callback, ///< A blocking call, or queue or context creation, inside a callback.
    released_handle,      ///< A handle used after its last release, or one that never was valid.
    host_access,          ///< The host touched device memory, or memory that a device has.
    data_race,            ///< Unordered commands use the same bytes, and one writes.
    unreachable_memory,   ///< A kernel touched memory that its device cannot access that way.
    destroyed_in_use,     ///< A handle destroyed or reset before the host saw its work end.
    concurrent_call,      ///< Two threads at once in an object that is not thread-safe.
    call_in_callback,     ///< Any HIP call inside a stream callback.
    capture_invalidated,  ///< A call that a stream capture forbids.
    not_resident,         ///< A kernel followed a pointer into memory that is not resident.
    unsupported,          ///< A feature that the device or the API version lacks.
    invalid_call,         ///< Anything else that the specification forbids.
};

struct breach {
    breach_kind kind;
    std::string text;
};

inline std::ostream& operator<<(std::ostream& out, const breach& found) {
    return out << found.text;
}

/// Returns and forgets the breaches so far. Any left at exit are printed and fail the process.
std::vector<breach> take_breaches();

/// Totals since the process began; subtract two snapshots to measure a stretch of code.
struct counters {
    std::size_t calls = 0;          ///< Every driver call, failed ones too.
    std::size_t blocking_calls = 0; ///< Calls that may wait for a device.
    std::size_t maps = 0;           ///< This and the following count accepted calls only.
    std::size_t unmaps = 0;
    std::size_t allocations = 0;
    std::size_t frees = 0;
    std::size_t markers = 0;
    std::size_t barriers = 0;
    std::size_t flushes = 0;
    std::size_t prefetches = 0;      ///< On the simulator.
    std::size_t bytes_to_device = 0; ///< By unmaps and by copies from host memory.
    std::size_t bytes_to_host = 0;   ///< By maps and by copies to host memory.
    std::size_t live_allocations = 0;
    std::size_t live_bytes = 0;
    std::size_t live_registrations = 0; ///< Ranges of plain host memory that are pinned in place.
    std::size_t live_events = 0;        ///< Events that the application has not released.
    std::size_t live_queues = 0;        ///< Queues that the application has not released.
    std::size_t live_buffers = 0;       ///< cl_mem buffers that the application has not released.
};

counters counts();

/// How often the application has called `function`, such as "clFlush".
std::size_t calls(std::string_view function);

/// Stands for the driver's own code for this error.
inline constexpr std::int32_t out_of_host_memory = 0;

/// Makes the nth next fallible call (1 is the very next) fail once with `code`, without effect.
/// clSVMAlloc fails by returning NULL. Calls that retain, release, destroy or free never fail or
/// count.
void fail_call(std::size_t n, std::int32_t code = out_of_host_memory);
/// The same, counting only calls of `function`.
void fail_call(std::string_view function, std::size_t n, std::int32_t code = out_of_host_memory);
/// `fail_call`, and the `count - 1` calls after it fail too.
void fail_calls(std::size_t n, std::size_t count, std::int32_t code = out_of_host_memory);
/// `lose_device` from the nth next fallible call on.
void lose_device_at_call(std::size_t n);
/// Makes the nth next kernel, copy, fill, map or unmap end in failure, without effect. So does the
/// work that is ordered after it: on the simulator until `reset`, and on OpenCL if it is enqueued
/// before the host has seen one of them fail.
void fail_work(std::size_t n = 1);
/// Whether the failure set by one of these has yet to happen.
bool failure_pending();
void clear_failure();

/// Fails every fallible call as the driver does for a lost device. Frees, releases and signals
/// from the host still work, work already enqueued still ends, though with no effect, and nothing
/// is a breach.
void lose_device();
void restore_device();

/// An allocation fails rather than take `counters::live_bytes` past `bytes`.
void set_memory_limit(std::size_t bytes);
/// Lowers the largest allocation that devices report and allow.
void set_max_alloc_size(std::size_t bytes);
/// Allocations take turns in the first `bytes` of address space while they fit there. That spares
/// the kernel most of its work, but a stale pointer soon points into a live allocation.
void recycle_addresses(std::size_t bytes);

/// When a command runs, once all that it must follow have ended. Under all but the first it runs
/// inside a driver call, so one thread's program is repeatable, and no kernel may wait for the
/// host.
enum class schedule : std::uint8_t {
    threads, ///< At once, on the driver's own threads. The default.
    eager,   ///< At the start of the next driver call, oldest first.
    late,    ///< Only when a wait, a callback or repeated queries need it, newest first.
    random,  ///< At random driver calls and in random order, by the seed.
};

/// No thread may be waiting in the driver, unless `order` is schedule::threads.
void set_schedule(schedule order, std::uint64_t seed = 0);

/// Undoes every setting, those of the driver's own control header too. Counts and breaches stay.
void reset();

} // namespace strict
#pragma GCC visibility pop
