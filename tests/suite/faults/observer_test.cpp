// An observed device, with a fault at each step in turn.
#include "../observer/helpers.hpp"
#include "trial.hpp"

#include <umem/block_tracker.hpp>
#include <umem/trace.hpp>

namespace suite::faults {
namespace {

void observed_life(trial& t) {
    const observing::scratch_file file;
    const observing::fresh_device d(t.r);
    const auto seen = std::make_shared<observing::tally>();
    const std::string label(100, 'x'); // Too long to need no memory.
    t.begin();
    t.must([&] { return d.gpu.observe(seen); });
    const auto trace = t.must([&] { return umem::start_trace(d.gpu, file.path); });
    const auto tracker = t.must([&] { return umem::track_blocks(d.gpu); });
    const coarse_heap heap = t.must([&] { return coarse_heap::make(d.gpu, {.label = label}); });

    auto* value = static_cast<int*>(t.must([&] { return heap.allocate(sizeof(int)); }));
    t.must([&] { return heap.set_label(value, label); });
    *value = 1;
    t.add(d.main, value, 10, trial::naming::block, true);
    t.finish(d.main);
    CHECK(*value == 11);
    const auto values = t.must([&] { return heap.make_buffer<int>(8); });
    CHECK(t.must([&] { return tracker->live_blocks(); }).size() + tracker->missed() >= 2);
    CHECK_FALSE(t.must([&] { return tracker->report(); }).empty());
    t.must([&] { return heap.deallocate(value); });
    seen->check_adds_up_to(heap.stats());
    CHECK(tracker->live_blocks().value().size() <= 1);

    t.must([&] { return d.gpu.shutdown(); });
    t.must([&] { return trace->flush(); });
    CHECK(seen->heap.reserved_bytes == 0);
    CHECK(file.text().ends_with("\"shutdown\",\"args\":{}}\n]\n"));
}

TEST_CASE("Any step on an observed device may fail, and its observations still add up",
          "[strict][.sweep]") {
    if (either_order() != queue_order::in_order) {
        return; // The scenario has a queue of its own.
    }
    sweep(observed_life,
          {.faults = {fault::driver_call, fault::host_allocation, fault::host_allocations}});
}

} // namespace
} // namespace suite::faults
