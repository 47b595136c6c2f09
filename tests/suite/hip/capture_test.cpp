// The memory that a captured graph uses.
#include "graph.hpp"

#include <algorithm>
#include <optional>

namespace suite::hip_cases {
namespace {

/// A capture that umem is told of, with its graph and its memory.
class replayable {
public:
    replayable(const queue& on, auto enqueue) : graph_((on.begin_capture().value(), on.native())) {
        enqueue();
        REQUIRE(graph_.end_capture() == success);
        memory.emplace(on.end_capture().value());
    }

    void replay(const queue& on) const {
        on.submit(memory->uses(), [&] { return graph_.launch(on); }).value();
    }

    std::optional<decltype(std::declval<queue>().end_capture().value())> memory;

private:
    graph graph_;
};

/// Allocates, overwrites and frees many blocks of that size. None of them may be `kept`.
void churn_around(const queue& on, const some_heap& heap, const int* kept) {
    std::vector<int*> blocks(200);
    for (int*& block : blocks) {
        block = static_cast<int*>(heap.allocate_on(on, sizeof(int)).value());
        on.fill(block, -1, 1).value();
    }
    CHECK(std::ranges::find(blocks, kept) == blocks.end());
    for (int* block : blocks) {
        heap.deallocate(block).value();
    }
    on.finish().value();
    heap.trim().value();
}

TEST_CASE("HIP capture: captured work runs at each replay, and not before", "[hip]") {
    const rig r(either_order());
    int* value = new_int(r.heap, 1);
    const bool named = GENERATE(false, true);
    const replayable work(r.main,
                          [&] { (named ? add : add_unlisted)(r.main, value, 2, 1).value(); });
    CHECK_FALSE(ordering::was_ever_taken(r.heap));
    CHECK(*value == 1);
    for (const queue& on : {r.main, r.make_queue(), r.main}) {
        *value = 10;
        work.replay(on);
        work.replay(on);
        on.finish().value();
        CHECK(*value == 14);
    }
}

TEST_CASE("HIP capture: copies and fills are replayed", "[hip]") {
    const rig r;
    const device_heap on_device = r.make_device_heap();
    int* scratch = new_ints(on_device, 8);
    int* result = new_ints(r.heap, 8);
    const replayable work(r.main, [&] {
        r.main.fill(scratch, std::array{1, 2, 3, 4}, 2).value();
        add(r.main, scratch, 10, 8).value();
        r.main.copy(result, scratch, 8 * sizeof(int)).value();
    });
    for (int round = 0; round < 2; ++round) {
        std::fill_n(result, 8, 0);
        work.replay(r.main);
        r.main.finish().value();
        CHECK(std::vector(result, result + 8) == std::vector{11, 12, 13, 14, 11, 12, 13, 14});
    }
}

TEST_CASE("HIP capture: a freed block stays valid for replays, then comes back", "[hip]") {
    const rig r;
    const some_heap heap = GENERATE(false, true) ? some_heap(r.make_heap()) : r.make_device_heap();
    const bool freed_while_capturing = GENERATE(false, true);
    CAPTURE(heap.plan().kind, freed_while_capturing);
    int* counter = new_ints(heap);
    int* result = new_int(r.heap, 0);
    r.main.fill(counter, 0, 1).value();
    r.main.finish().value();
    replayable work(r.main, [&] {
        add(r.main, counter, 1).value();
        r.main.copy(result, counter, sizeof(int)).value();
        if (freed_while_capturing) {
            heap.deallocate_on(r.main, counter).value();
        }
    });
    if (!freed_while_capturing) {
        heap.deallocate(counter).value();
    }

    for (int round = 1; round <= 3; ++round) {
        churn_around(r.main, heap, counter);
        work.replay(r.main);
        r.main.finish().value();
        CHECK(*result == round);
    }
    CHECK(heap.stats().reserved_bytes > 0);
    work.memory.reset();
    heap.trim().value();
    CHECK(heap.stats().reserved_bytes == 0);
}

TEST_CASE("HIP capture: a block can be allocated, used and freed inside it", "[hip]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    int* result = new_int(r.heap, 0);
    int* scratch = nullptr;
    const replayable work(r.main, [&] {
        scratch = static_cast<int*>(heap.allocate_on(r.main, sizeof(int)).value());
        r.main.fill(scratch, 5, 1).value();
        r.main.copy(result, scratch, sizeof(int)).value();
        heap.deallocate_on(r.main, scratch).value();
    });
    churn_around(r.main, heap, scratch);
    work.replay(r.main);
    r.main.finish().value();
    CHECK(*result == 5);
}

TEST_CASE("HIP capture: its memory outlives the heap's last handle", "[hip]") {
    const rig r;
    std::optional<device_heap> heap = r.make_device_heap();
    int* scratch = new_ints(*heap);
    int* result = new_int(r.heap, 0);
    replayable work(r.main, [&] {
        r.main.fill(scratch, 5, 1).value();
        r.main.copy(result, scratch, sizeof(int)).value();
    });
    heap.reset();
    r.gpu.finish().value();
    work.replay(r.main);
    r.main.finish().value();
    CHECK(*result == 5);

    const std::size_t before = strict::counts().live_allocations;
    work.memory.reset();
    r.gpu.finish().value();
    CHECK(before - strict::counts().live_allocations == (strict::active() ? 1 : 0));
}

TEST_CASE("HIP capture: a pending replay keeps memory that the graph has let go", "[hip]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    int* block = new_ints(heap);
    replayable work(r.main, [&] { add(r.main, block, 1).value(); });
    heap.deallocate(block).value();
    gate held = r.make_gate();
    stall(r.main, held);
    work.replay(r.main);
    work.memory.reset();
    CHECK(heap.stats().pending_bytes > 0);
    held.open();
    r.main.finish().value();
    CHECK(heap.stats().pending_bytes == 0);
}

TEST_CASE("HIP capture: a heap that it does not name is not held back", "[hip]") {
    const rig r;
    const device_heap other = r.make_device_heap();
    int* unused = new_ints(other);
    int* value = new_int(r.heap, 0);
    const replayable work(r.main, [&] { add(r.main, value, 1).value(); });
    other.deallocate(unused).value();
    other.trim().value();
    CHECK(other.stats().reserved_bytes == 0);
}

TEST_CASE("HIP capture: the queue refuses what a graph cannot hold", "[hip]") {
    const rig r;
    const replayable work(r.main, [&] {
        check_error(r.main.finish(), errc::capturing);
        check_error(r.main.record(), errc::capturing);
        check_error(r.main.host_task([] {}), errc::capturing);
        CHECK_FALSE(static_cast<bool>(r.main.begin_capture()));
    });
    CHECK_FALSE(static_cast<bool>(r.main.end_capture()));
    CHECK_NOTHROW(r.main.finish().value());
}

TEST_CASE("HIP capture: managed heaps grow during one, which ROCm 7 forbids", "[hip][strict]") {
    const simulated_rig r{"mi300x"};
    strict_hip::behave_as(strict_hip::rocm::v7_0);
    const some_heap heap = GENERATE(false, true) ? some_heap(r.make_heap())
                                                 : umem::make_heap<umem::USM>(r.gpu).value();
    int* value = nullptr;
    {
        const replayable work(r.main, [&] {
            value = new_ints(heap);
            add(r.main, value, 2).value();
        });
        *value = 1;
        const auto replay_with_hints = [&] {
            work.replay(r.main);
            r.main.migrate(value, sizeof(int), umem::location::device).value();
            r.main.finish().value();
        };
        CHECK(calls_during("hipMemPrefetchAsync", replay_with_hints) == 0);
        CHECK(*value == 3);
    }
    heap.deallocate(value).value();
    r.gpu.finish().value();
    CHECK(calls_during("hipHostFree", [&] { heap.trim().value(); }) == 1);
    CHECK(calls_during("hipMallocManaged", [&] { new_ints(heap); }) == 1);
}

} // namespace
} // namespace suite::hip_cases
