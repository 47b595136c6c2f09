// Graph capture, the special streams and two devices, with a fault at each step in turn.
#include "../faults/trial.hpp"
#include "graph.hpp"

namespace suite::hip_cases {
namespace {

using faults::fault;
using faults::trial;
using naming = trial::naming;

faults::sweep_options host_faults() {
    return {.faults = {fault::host_allocation, fault::host_allocations}};
}

/// The graph counts its replays in a block that is freed while it is captured.
template <naming How>
void capture_and_replay(trial& t) {
    const queue& on = t.r.main;
    const device_heap scratch = t.r.make_device_heap();
    int* counter = new_ints(scratch);
    int* result = t.new_block(0);
    on.fill(counter, 0, 1).value();
    t.begin();
    t.add(on, counter, 100, naming::block, false);

    t.must([&] { return on.begin_capture(); });
    graph captured(on.native());
    t.add(on, counter, 1, How, false);
    t.must([&] { return on.copy(result, counter, sizeof(int)); });
    t.must([&] { return scratch.deallocate_on(on, counter); });
    REQUIRE(captured.end_capture() == success);
    std::optional memory = t.must([&] { return on.end_capture(); });

    for (int round = 1; round <= 2; ++round) {
        t.must([&] { return scratch.trim(); });
        void* other = t.must([&] { return scratch.allocate_on(on, sizeof(int)); });
        CHECK(other != counter);
        t.must([&] { return scratch.deallocate_on(on, other); });
        t.launch_once(on, std::vector(memory->uses().begin(), memory->uses().end()),
                      [&](auto) { return captured.launch(on); });
        t.finish(on);
        CHECK(*result == 100 + round);
    }
    t.free(result);
    trial::exposed([&] { memory.reset(); });
    t.must([&] { return scratch.trim(); });
    CHECK(scratch.stats().reserved_bytes == 0);
}

TEST_CASE("HIP faults: any allocation around a capture may fail", "[hip][strict][.sweep]") {
    faults::sweep(GENERATE(capture_and_replay<naming::block>, capture_and_replay<naming::indirect>),
                  host_faults());
}

TEST_CASE("HIP faults: any allocation for a captured buffer may fail", "[hip][strict][.sweep]") {
    const auto scenario = [](trial& t) {
        const queue& on = t.r.main;
        const std::array<int, 1> first{1};
        const auto values = t.heap.make_buffer_from(first).value();
        t.begin();
        t.must([&] { return on.begin_capture(); });
        graph captured(on.native());
        t.launch_once(on, std::vector{read_write(values)},
                      [&](auto) { return launch_add(on, values.device_data(), 10); });
        REQUIRE(captured.end_capture() == success);
        const auto memory = t.must([&] { return on.end_capture(); });
        t.launch_once(on, std::vector(memory.uses().begin(), memory.uses().end()),
                      [&](auto) { return captured.launch(on); });
        CHECK(t.must([&] { return values.host(umem::access::read); })[0] == 11);
    };
    faults::sweep(scenario, host_faults());
}

template <bool PerThread>
void special_stream(trial& t) {
    int* value = t.new_block(1);
    t.begin();
    std::optional<queue> on =
        t.must([&] { return t.r.gpu.adopt(PerThread ? hipStreamPerThread : null_stream); });
    t.add(t.r.main, value, 10, naming::block, true);
    const event added = t.must([&] { return t.r.main.record(); });
    t.must([&] { return on->wait_for(added); });
    t.add(*on, value, 100, naming::nothing, false);
    t.finish(*on);
    CHECK(*value == 111);
    t.add(*on, value, 1000, naming::block, true);
    t.must([&] { return on->detach(); });
    trial::exposed([&] { on.reset(); });
    t.must([&] { return t.r.gpu.finish(); });
    CHECK(*value == 1111);
    t.free(value);
}

TEST_CASE("HIP faults: any step on the null or the per-thread stream may fail",
          "[hip][strict][.sweep]") {
    faults::sweep(GENERATE(special_stream<false>, special_stream<true>));
}

TEST_CASE("HIP faults: any step with two devices may fail", "[hip][strict][.sweep]") {
    const auto scenario = [](trial& t) {
        platform::session second(1);
        const platform::native_queue foreign(second, non_blocking);
        const queue_handle native = t.r.natives.make();
        t.begin();
        const device both = t.must([] { return device::adopt(std::array{0, 1}); });
        const queue near = t.must([&] { return both.adopt(native); });
        const queue far = t.must([&] { return both.adopt(foreign.handle()); });
        const coarse_heap heap = t.must([&] { return coarse_heap::make(both, {}); });
        auto* value = static_cast<int*>(t.must([&] { return heap.allocate(sizeof(int)); }));
        *value = 1;
        t.add(near, value, 10, naming::block, true);
        const event added = t.must([&] { return near.record(); });
        t.must([&] { return far.wait_for(added); });
        t.launch_once(far, std::nullopt,
                      [&](auto) { return second.launch(far.native(), "add", 1, {}, value, 100); });
        t.finish(far);
        CHECK(*value == 111);
        t.must([&] { return both.shutdown(); });
    };
    faults::sweep(scenario,
                  {.faults = {fault::driver_call, fault::host_allocation, fault::host_allocations},
                   .prepare_driver = [] { simulated_devices{"mi300x", "mi300x"}; }});
}

} // namespace
} // namespace suite::hip_cases
