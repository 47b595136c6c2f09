// Memory that kernels reach through stored pointers.
#include "machine.hpp"

namespace suite::level_zero_cases {
namespace {

constexpr const char* resident_call = "zeContextMakeMemoryResident";

/// Two nodes in two allocations, of which a kernel is given only the first.
struct linked_pair {
    struct node {
        node* next;
        std::int64_t value;
    };

    linked_pair(const queue& writer, const umem::basic_heap<backend>& heap)
        : on(writer), first(static_cast<node*>(heap.allocate(sizeof(node)).value())),
          second(static_cast<node*>(heap.allocate(16 * mib).value())),
          sum(static_cast<std::int64_t*>(heap.allocate(sizeof(std::int64_t)).value())) {
        const std::array nodes{node{second, 1}, node{nullptr, 2}};
        on.copy(first, nodes.data(), sizeof(node)).value();
        on.copy_and_finish(second, &nodes[1], sizeof(node)).value();
    }

    [[nodiscard]] umem::result<void> walk() const {
        return on.submit([&](umem::indirect_pointers declared) {
            return launch_kernel(on, "walk", 1, declared, first, sum);
        });
    }

    queue on;
    node* first;
    node* second;
    std::int64_t* sum;
};

TEST_CASE("Level Zero: each slab is made resident once, unless the device pages",
          "[level-zero][strict]") {
    const bool pages = GENERATE(false, true);
    const umem::usm_kind kind =
        GENERATE(umem::usm_kind::shared, umem::usm_kind::host, umem::usm_kind::device);
    machine m(pages ? "paging" : "discrete");
    const auto heap = m.make_heap<umem::USM>({.kind = kind});
    const linked_pair list(m.make_queue(any_sort(m)), heap);
    CHECK(calls_during(resident_call, [&] { list.walk().value(); }) ==
          (pages ? 0 : heap.stats().slabs));
    CHECK(calls_during(resident_call, [&] { list.walk().value(); }) == 0);
    CHECK(read_back(list.on, list.sum) == 6);
}

TEST_CASE("Level Zero: a slab that is freed and made again is made resident again",
          "[level-zero]") {
    machine m;
    const queue on = m.make_queue();
    const auto heap = m.make_heap();
    for (int round = 0; round < 3; ++round) {
        const linked_pair list(on, heap);
        list.walk().value();
        CHECK(read_back(on, list.sum) == 3);
        for (void* block : std::initializer_list<void*>{list.first, list.second, list.sum}) {
            heap.deallocate(block).value();
        }
        heap.trim().value();
        REQUIRE(heap.stats().slabs == 0);
    }
}

TEST_CASE("Level Zero: a callable that takes no indirect pointers makes nothing resident",
          "[level-zero][strict]") {
    machine m("discrete");
    const queue on = m.make_queue();
    const auto heap = m.make_heap();
    int* value = new_ints(heap);
    CHECK(calls_during(resident_call, [&] { add_unlisted(on, value, 1).value(); }) == 0);
}

TEST_CASE("Level Zero: a failure to make memory resident stops the submit, and is tried again",
          "[level-zero][strict]") {
    machine m("discrete");
    const auto heap = m.make_heap();
    const linked_pair list(m.make_queue(), heap);
    strict::fail_call(resident_call, GENERATE(1U, 2U), ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    const umem::result<void> refused = list.walk();
    REQUIRE_FALSE(refused);
    CHECK(refused.error().driver_code() == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK_THAT(refused.error().message(), contains_text(resident_call));
    CHECK(list.first->value == 1); // Still the host's.

    list.walk().value();
    CHECK(read_back(list.on, list.sum) == 3);
}

TEST_CASE("Level Zero: shared memory is evicted when the host gets it back",
          "[level-zero][strict]") {
    machine m("discrete");
    const auto heap = m.make_heap();
    const linked_pair list(m.make_queue(any_sort(m)), heap);
    for (int round = 0; round < 2; ++round) {
        CHECK(calls_during(resident_call, [&] { list.walk().value(); }) == heap.stats().slabs);
        CHECK(calls_during("zeContextEvictMemory", [&] { list.on.finish().value(); }) ==
              heap.stats().slabs);
    }
}

TEST_CASE("Level Zero: memory that was on its way back to the host is resident for the next submit",
          "[level-zero][strict]") {
    machine m("discrete");
    const auto heap = m.make_heap();
    const linked_pair list(m.make_queue(any_sort(m)), heap);
    list.walk().value();
    list.on.host_task([] {}).value();
    drain_unseen(list.on);
    list.walk().value(); // It learns here that the task has ended. The audit sees an eviction.
    CHECK(read_back(list.on, list.sum) == 6);
}

} // namespace
} // namespace suite::level_zero_cases
