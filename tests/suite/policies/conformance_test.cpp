// What every policy promises.
#include "../lost_store.hpp"
#include "helpers.hpp"

#include <csignal>
#include <numeric>

namespace suite::policies {
namespace {

POLICY_CASE(one_address, "The host and kernels use one address", ONE_ADDRESS_VARIANTS) {
    for (const std::size_t count : {std::size_t{3}, 300 * kib}) {
        const std::span values(new_ints(heap, count), count);
        std::iota(values.begin(), values.end(), 0);
        add(r.main, &values[1], 10, count - 2).value();
        add_unlisted(r.main, values.data(), 1, count).value();
        r.main.finish().value();
        std::vector<int> expected(count);
        std::iota(expected.begin(), expected.end(), 11);
        expected.front() -= 10;
        expected.back() -= 10;
        CHECK(std::equal(values.begin(), values.end(), expected.begin()));
    }
}

FIELD_POLICY_CASE(lost_store, "No policy loses a store", ONE_ADDRESS_VARIANTS) {
    int* value = new_ints(heap);
    check_no_store_is_lost(r, value, value);
}

POLICY_CASE(commands, "Fills, hints and copies run in order", ALL_VARIANTS) {
    int* first = new_ints(heap, 7);
    int* second = new_ints(heap, 7);
    int* coarse = new_ints(r.heap, 7);
    const std::array source{1, 2, 3, 4, 5, 6, 7};
    std::array<int, 7> seen{};
    watched_gate held(r);
    stall(r.main, held);
    copy_then_open(held, [&] {
        r.main.copy(first, source.data(), sizeof seen).value();
        r.main.fill(first + 1, 9, 5).value();
        r.main.migrate(first, sizeof seen, umem::location::device).value();
        r.main.advise(first, sizeof seen, facts::some_advice).value();
        r.main.copy(coarse, first, sizeof seen).value();
        r.main.copy(second, coarse, sizeof seen).value();
        r.main.copy(second + 3, first, sizeof(int)).value();
        r.main.migrate(second, sizeof seen, umem::location::host).value();
    });
    r.main.copy_and_finish(seen.data(), second, sizeof seen).value();
    CHECK(seen == std::array{1, 9, 9, 1, 9, 9, 7});
}

POLICY_CASE(overruns, "A command that runs past its block changes nothing", ALL_VARIANTS) {
    int* block = new_ints(heap, 4);
    r.main.fill(block, 5, 4).value();
    const std::size_t ints = (r.gpu.find(block)->size / sizeof(int)) + 1;
    std::vector<int> host(ints);
    const std::size_t bytes = ints * sizeof(int);
    for (const umem::result<void>& refused :
         {r.main.copy(block, host.data(), bytes), r.main.copy(host.data(), block, bytes),
          r.main.fill(block, 0, ints), r.main.migrate(block, bytes, umem::location::host),
          r.main.advise(block, bytes, facts::some_advice)}) {
        check_error(refused, errc::invalid_argument, "past its block");
    }
    CHECK(read_back(r.main, block) == 5);
}

POLICY_CASE(host_tasks, "A host task and commands see each other's stores", HOST_VARIANTS) {
    const bool named = GENERATE(false, true);
    int* value = new_ints(heap, 2);
    value[0] = 1;
    const auto task = [value] { value[1] *= 10; };
    watched_gate held(r);
    stall(r.main, held);
    copy_then_open(held, [&] {
        r.main.copy(value + 1, value, sizeof(int)).value();
        (named ? r.main.host_task({read_write(value)}, task) : r.main.host_task(task)).value();
        r.main.copy(value, value + 1, sizeof(int)).value();
    });
    r.main.finish().value();
    CHECK(*value == 10);
}

FIELD_POLICY_CASE(indirect, "A kernel follows pointers across slabs and policies",
                  KERNEL_VARIANTS) {
    struct node {
        node* next;
        std::int64_t value;
    };
    const bool listed = GENERATE(false, true);
    node* head = nullptr;
    for (std::int64_t value = 1; value <= 12; ++value) {
        const node contents{head, value};
        const some_heap& home = value % 3 == 1 ? r.heap : heap;
        head = static_cast<node*>(home.allocate(value % 2 == 0 ? mib : kib).value());
        r.main.copy_and_finish(head, &contents, sizeof contents).value();
    }
    void* sum = heap.allocate(sizeof(std::int64_t)).value();
    const std::size_t own_slabs = heap.plan().kind == memory_kind::system ? 0 : heap.stats().slabs;
    const auto walk = [&](umem::indirect_pointers declared) {
        CHECK(declared.size() == own_slabs + r.heap.stats().slabs);
        return launch_kernel(r.main, "walk", 1, declared, head, sum);
    };
    (listed ? r.main.submit({read_write(heap), read_write(r.heap)}, walk) : r.main.submit(walk))
        .value();
    std::int64_t seen = 0;
    r.main.copy_and_finish(&seen, sum, sizeof seen).value();
    CHECK(seen == 78);
}

POLICY_CASE(undeclared, "Kernels are not told of copies-only memory", copies_only,
            copies_in_turns) {
    new_ints(heap);
    const auto declare = [](umem::indirect_pointers declared) {
        CHECK(declared.empty());
        return no_work();
    };
    r.main.submit(declare).value();
}

POLICY_CASE(deferred_release, "A freed block is kept until its work has ended", ALL_VARIANTS) {
    const std::size_t bytes = GENERATE(from_range(pool::small_and_large));
    watched_gate held(r);
    std::byte* block = pool::new_busy_block(heap, bytes, r.main, held);
    heap.deallocate(block).value();
    CHECK(heap.stats().pending_bytes == bytes);
    CHECK_FALSE(pool::hands_out(heap, block, bytes));
    held.open();
    r.main.finish().value();
    CHECK(heap.stats().pending_bytes == 0);
    heap.trim().value();
    CHECK(heap.stats().reserved_bytes == 0);
}

POLICY_CASE(accounting, "find, stats and trim follow a block's life", ALL_VARIANTS) {
    auto* block = static_cast<std::byte*>(heap.allocate(8 * kib, 4 * kib).value());
    CHECK(pool::address_of(block) % (4 * kib) == 0);
    const std::optional<umem::block_info> found = r.gpu.find(block + 100);
    REQUIRE(found);
    CHECK(found->base == block);
    CHECK(found->kind == heap.plan().kind);
    CHECK(found->heap == heap.id());
    CHECK(heap.owner() == r.gpu);

    heap.trim().value();
    const umem::heap_stats live = heap.stats();
    CHECK(live.live_bytes == 8 * kib);
    CHECK(live.reserved_bytes == live.live_bytes + live.cached_bytes);
    check_error(r.heap.deallocate(block), errc::unknown_pointer);
    heap.deallocate(block).value();
    CHECK_FALSE(r.gpu.find(block));
    heap.trim().value();
    CHECK(heap.stats().slabs == 0);
    CHECK(heap.stats().peak_bytes == 8 * kib);
}

TEST_CASE("No policy installs a signal handler unasked", "[policies]") {
    const auto handler = [] {
        struct sigaction installed{};
        REQUIRE(sigaction(SIGSEGV, nullptr, &installed) == 0);
        return installed.sa_sigaction;
    };
    the_session(); // A driver may install one of its own.
    const auto before = handler();
    const policy_rig r(reached_by::commands);
    r.main.fill(new_ints(r.heap), 1, 1).value();
    r.main.finish().value();
    CHECK((handler() == before));
}

/// Judged by the device's report, so that a wrong plan cannot excuse itself.
bool must_change_hands(const rig& r, const some_heap& heap) {
    const memory_kind kind = heap.plan().kind;
    return !is_device_only(kind) && !r.gpu.capabilities()[kind].concurrent;
}

void check_changes_hands(const rig& r, const some_heap& heap) {
    const queue other = r.make_queue();
    int* block = new_ints(heap);
    watched_gate held(r);
    stall(other, held);
    other.fill(block, 5, 1).value();
    *new_ints(heap) = 1; // The host may not share a slab with pending work.
    CHECK(heap.stats().slabs == 2);
    const auto allocate = [&] {
        check_error(heap.allocate(1), errc::inside_callable);
        return no_work();
    };
    r.main.submit({umem::read(block)}, allocate).value();
    check_waits_for(held, [&] { r.main.finish().value(); });
    CHECK(*block == 5);
}

void check_is_concurrent(const rig& r, const some_heap& heap) {
    const queue other = r.make_queue();
    int* block = new_ints(heap);
    const watched_gate held(r);
    stall(other, held);
    other.submit(no_work).value();
    r.main.fill(new_ints(heap), 1, 1).value();
    r.main.fill(block, 5, 1).value();
    CHECK(read_back(r.main, block) == 5);
    CHECK(heap.stats().slabs == 1);
}

POLICY_CASE(waiting, "A wait needs other queues only without concurrent access", fine_grain,
            fine_grain_atomics, coarse_grain, usm_shared, usm_host, usm_device, pinned_host,
            copies_only, auto_zero_copy, noncoherent_host) {
    (must_change_hands(r, heap) ? check_changes_hands : check_is_concurrent)(r, heap);
}

POLICY_CASE(own_policy, "A user's policy can change hands with no maps", fine_grain_in_turns,
            copies_in_turns) {
    check_changes_hands(r, heap);
}

POLICY_CASE(driver_calls, "Only coarse memory costs driver calls to change hands", ALL_VARIANTS) {
    const int* block = new_ints(heap);
    const umem::heap_stats before = heap.stats();
    r.main.submit({read_write(block)}, no_work).value();
    r.main.submit(no_work).value();
    r.main.finish().value();
    const bool coarse = heap.plan().kind == memory_kind::coarse_grain;
    CHECK(heap.stats().driver_calls - before.driver_calls == (coarse ? 2 : 0));
    CHECK((heap.stats().bytes_to_device != 0) == coarse);
}

TEMPLATE_TEST_CASE("A submit with nothing to map adds no driver call", "[policies][strict]",
                   usm_device, copies_only, copies_in_turns) {
    const rig r;
    const some_heap heap = TestType::make(r.gpu).value();
    const int* block = new_ints(heap);
    for (int round = 0; round < 3; ++round) {
        ordering::check_submits_are_free(r, heap.plan().changes_hands, [&] {
            r.main.submit({read_write(block)}, no_work).value();
            r.main.submit(no_work).value();
        });
        r.main.finish().value();
    }
}

} // namespace
} // namespace suite::policies
