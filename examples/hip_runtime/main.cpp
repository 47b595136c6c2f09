// A program for the HIP-style runtime. Each part gives a wrong result if the runtime breaks the
// rule that it is named after.
#include "gate.hpp"
#include "runtime.hpp"

#include <algorithm>
#include <cstdio>
#include <exception>

namespace {

using mini_hip::stream;
using enum mini_hip::stream_flags;

constexpr const char* source = R"(
    typedef struct { global int* values; } holder;

    kernel void append_digit(global int* values, int digit) {
        values[get_global_id(0)] = values[get_global_id(0)] * 10 + digit;
    }

    kernel void negate_held(global const holder* held) {
        held->values[get_global_id(0)] *= -1;
    })";

struct holder {
    int* values;
};

constexpr std::size_t count = 4096;
constexpr std::size_t bytes = count * sizeof(int);

bool all_are(const int* values, int expected) {
    return std::all_of(values, values + count, [&](int value) { return value == expected; });
}

/// The digits of a number tell which kernels ran on it, and in what order.
class program {
public:
    explicit program(const umem::default_device<umem::opencl>& gpu)
        : append_digit_(gpu.context, gpu.id, source, "append_digit"),
          negate_held_(gpu.context, gpu.id, source, "negate_held"), hip_(gpu) {}

    bool every_wait_gives_managed_memory_back() {
        const std::array<std::function<void()>, 6> waits{
            [&] { hip_.stream_synchronize(first_); },
            [&] { hip_.stream_synchronize(stream::null); },
            [&] { hip_.device_synchronize(); },
            [&] { hip_.memcpy(pinned_, on_device_, bytes); },
            [&] { hip_.event_synchronize(hip_.event_record(first_)); },
            [&] {
                for (const auto end = hip_.event_record(first_); !hip_.event_query(end);) {
                    std::this_thread::yield();
                }
            }};
        int stored = 0;
        return std::all_of(waits.begin(), waits.end(), [&](const auto& wait) {
            std::fill_n(managed_, count, ++stored);
            append(managed_, 7, first_);
            wait();
            return all_are(managed_, stored * 10 + 7);
        });
    }

    bool kernels_follow_stored_pointers() {
        // Large enough for a driver allocation of its own, which the second kernel is not given.
        int* far = hip_.malloc_managed<int>(1 << 20);
        auto* held = hip_.malloc_managed<holder>(1);
        held->values = far;
        std::fill_n(far, count, 5);
        append(far, 3, first_);
        hip_.launch_kernel(negate_held_, count, first_, held);
        hip_.free(held); // While the kernel may still need it.
        hip_.stream_synchronize(first_);
        const bool right = all_are(far, -53);
        hip_.free(far);
        return right;
    }

    bool null_stream_waits_for_blocking_streams() { return runs_in_order(first_, stream::null); }

    bool blocking_streams_wait_for_null_stream() { return runs_in_order(stream::null, first_); }

    bool null_stream_waits_for_destroyed_streams() {
        clear();
        {
            const stream brief = hip_.stream_create(blocking);
            const gate stalled(hip_, brief);
            append(on_device_, 1, brief);
            hip_.stream_destroy(brief);
            append(on_device_, 2, stream::null);
        }
        return result_is(12);
    }

    bool other_streams_overtake_each_other() {
        return overtakes(apart_, stream::null) && overtakes(stream::null, apart_) &&
               overtakes(first_, second_);
    }

    bool events_order_non_blocking_streams() {
        clear();
        {
            const gate stalled(hip_, first_);
            append(on_device_, 1, first_);
            hip_.stream_wait_event(apart_, hip_.event_record(first_));
            append(on_device_, 2, apart_);
        }
        return result_is(12);
    }

    bool async_memory_is_reused_in_stream_order() {
        std::array<int*, 2> scratch{};
        {
            const gate stalled(hip_, apart_);
            for (std::size_t round = 0; round < scratch.size(); ++round) {
                scratch[round] = hip_.malloc_async<int>(count, apart_);
                hip_.memset_d32_async(scratch[round], static_cast<int>(round) + 1, count, apart_);
                append(scratch[round], 9, apart_);
                hip_.memcpy_async(round == 0 ? pinned_ : on_device_, scratch[round], bytes, apart_);
                hip_.free_async(scratch[round], apart_);
            }
        }
        hip_.stream_synchronize(apart_);
        return scratch[0] == scratch[1] && all_are(pinned_, 19) && result_is(29);
    }

private:
    void append(int* values, int digit, stream on) {
        hip_.launch_kernel(append_digit_, count, on, values, digit);
    }

    void clear() {
        std::fill_n(pinned_, count, 0);
        hip_.memcpy(on_device_, pinned_, bytes);
    }

    bool result_is(int expected) {
        hip_.device_synchronize();
        hip_.memcpy(pinned_, on_device_, bytes);
        return all_are(pinned_, expected);
    }

    bool runs_in_order(stream earlier, stream later) {
        clear();
        {
            const gate stalled(hip_, earlier);
            append(on_device_, 1, earlier);
            append(on_device_, 2, later);
        }
        return result_is(12);
    }

    bool overtakes(stream later, stream earlier) {
        clear();
        {
            const gate stalled(hip_, earlier);
            append(on_device_, 1, earlier);
            append(on_device_, 2, later);
            hip_.stream_synchronize(later);
        }
        return result_is(21);
    }

    example::kernel append_digit_;
    example::kernel negate_held_;

    mini_hip::runtime hip_;
    stream first_ = hip_.stream_create(blocking);
    stream second_ = hip_.stream_create(blocking);
    stream apart_ = hip_.stream_create(non_blocking);
    int* on_device_ = hip_.malloc<int>(count);
    int* managed_ = hip_.malloc_managed<int>(count);
    int* pinned_ = hip_.host_malloc<int>(count);
};

} // namespace

int main() try {
    const auto gpu = umem::open_default<umem::opencl>(example::wanted_device()).value();
    std::printf("A HIP-style runtime on %s\n", example::device_name(gpu.id).c_str());

    program run(gpu);
    bool right = true;
    const auto judge = [&](const char* rule, bool holds) {
        std::printf("  %-50s %s\n", rule, holds ? "right" : "WRONG");
        right = right && holds;
    };
    judge("Every wait gives managed memory back", run.every_wait_gives_managed_memory_back());
    judge("Kernels follow stored pointers", run.kernels_follow_stored_pointers());
    judge("The null stream waits for blocking streams",
          run.null_stream_waits_for_blocking_streams());
    judge("Blocking streams wait for the null stream", run.blocking_streams_wait_for_null_stream());
    judge("The null stream waits for destroyed streams",
          run.null_stream_waits_for_destroyed_streams());
    judge("Other streams overtake each other", run.other_streams_overtake_each_other());
    judge("Events order non-blocking streams", run.events_order_non_blocking_streams());
    judge("Async memory is reused in stream order", run.async_memory_is_reused_in_stream_order());
    return right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
