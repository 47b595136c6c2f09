// A host store, a launch, a wait and a host read, beside the same calls written by hand.
#include "benchmarks.hpp"

namespace bench::hip {
namespace {

constexpr std::size_t block_bytes = 4 * kib;

hipError_t add_one(hipStream_t stream, void* value) {
    return session().launch(stream, "add", 1, value, 1);
}

/// Both contenders work on the same stream and blocks, which are idle between trips.
class trip_race {
public:
    explicit trip_race(bool on_null_stream)
        : queue_(on_null_stream ? setup_.device.adopt(hipStream_t{}).value() : setup_.queue) {}

    readings in_pinned_memory() {
        return race([&] { submit_add(pinned_); },
                    [&] { check(add_one(stream_, pinned_), "a launch"); });
    }

    readings through_device_memory() {
        const auto ours = [&] {
            queue_.copy(on_device_, pinned_, block_bytes).value();
            submit_add(on_device_);
            queue_.copy(pinned_, on_device_, block_bytes).value();
        };
        const auto by_hand = [&] {
            copy_by_hand(on_device_, pinned_, hipMemcpyHostToDevice);
            check(add_one(stream_, on_device_), "a launch");
            copy_by_hand(pinned_, on_device_, hipMemcpyDeviceToHost);
        };
        return race(ours, by_hand);
    }

private:
    readings race(auto enqueue_ours, auto enqueue_by_hand) {
        const auto ours = [&] {
            enqueue_ours();
            queue_.finish().value();
        };
        const auto by_hand = [&] {
            enqueue_by_hand();
            check(hipStreamSynchronize(stream_), "hipStreamSynchronize");
        };
        return interleave({{"umem", [&] { return time_trip(ours); }},
                           {"hip", [&] { return time_trip(by_hand); }}},
                          400ms);
    }

    double time_trip(auto trip) {
        const int token = last_token_ += 2;
        return nanoseconds_for([&] {
            *pinned_ = token;
            trip();
            if (*pinned_ != token + 1) {
                throw std::runtime_error("a store was lost between the host and the kernel");
            }
        });
    }

    void submit_add(void* value) const {
        queue_.submit({umem::read_write(value)}, [&] { return add_one(stream_, value); }).value();
    }

    void copy_by_hand(void* to, const void* from, hipMemcpyKind kind) const {
        check(hipMemcpyAsync(to, from, block_bytes, kind, stream_), "hipMemcpyAsync");
    }

    umem_setup<umem::PinnedHost> setup_;
    umem::basic_heap<umem::hip> device_heap_ =
        umem::make_heap<umem::DeviceOnly>(setup_.device).value();
    umem::queue<umem::hip> queue_;
    hipStream_t stream_ = queue_.native();
    int* pinned_ = static_cast<int*>(setup_.heap.allocate(block_bytes).value());
    void* on_device_ = device_heap_.allocate(block_bytes).value();
    int last_token_ = 0;
};

struct trip_case {
    const char* name;
    const char* label;
    readings (trip_race::*run)();
    bool on_null_stream = false;
};

readings measure_trip(const trip_case& each) {
    trip_race race(each.on_null_stream);
    readings times = (race.*each.run)();
    add_comparison(std::string("launch round trip, ") + each.label, "the same calls by hand", times,
                   at_most(1.1, times.at("umem"), times.at("hip"), "by hand"));
    return times;
}

} // namespace

void add_round_trip_benchmarks() {
    for (const trip_case& each : {
             trip_case{"pinned", "pinned memory", &trip_race::in_pinned_memory},
             trip_case{"device", "4 KiB copied each way", &trip_race::through_device_memory},
             trip_case{"null", "on the null stream", &trip_race::in_pinned_memory, true},
         }) {
        add_benchmark(std::string("round_trip/") + each.name,
                      [each] { return measure_trip(each); });
    }
}

} // namespace bench::hip
