// The caller's own memory, which a device reaches in place or through a mirror.
#include "../lost_store.hpp"
#include "helpers.hpp"

namespace suite::policies {
namespace {

/// Declared before the rig, so that it outlives the rig's work.
struct own_memory {
    alignas(128) std::array<int, 1024> ints{};
};

struct range_rig : own_memory, rig {
    using rig::rig;

    /// Registers `count` of the ints, and returns their address for kernels.
    int* enrol(std::size_t first = 0, std::size_t count = 1) {
        return enrol_with(heap, first, count);
    }

    int* enrol_with(const some_heap& with, std::size_t first = 0, std::size_t count = 1) {
        return static_cast<int*>(with.register_range(&ints[first], count * sizeof(int)).value());
    }

    [[nodiscard]] bool reaches_host() const {
        return gpu.capabilities()[memory_kind::system].available;
    }
    [[nodiscard]] bool pins() const { return !reaches_host() && facts::pins_registered_ranges; }
    [[nodiscard]] bool mirrors() const { return !reaches_host() && !pins(); }
};

TEST_CASE("Registered twin: no store to the caller's own memory is lost", "[policies][field]") {
    range_rig r(either_order());
    check_no_store_is_lost(r, &r.ints[3], r.enrol(3));
}

POLICY_CASE(any_owner, "A heap of any policy registers ranges, but not umem's own memory",
            ALL_VARIANTS) {
    int own = 1;
    int* on_device = static_cast<int*>(heap.register_range(&own, sizeof own).value());
    r.main.submit({read_write(heap)}, [&] { return launch_add(r.main, on_device, 10); }).value();
    heap.unregister_range(&own).value();
    CHECK(own == 11);
    check_error(r.heap.register_range(new_ints(heap, 2) + 1, sizeof(int)), errc::invalid_argument,
                "allocated by umem");
}

TEST_CASE("Unused ranges: a launch moves only the range that it names", "[policies][field]") {
    range_rig r;
    std::vector<int*> on_device(1000);
    for (std::size_t index = 0; index < on_device.size(); ++index) {
        on_device[index] = r.enrol(index);
    }
    const strict::counters before = strict::counts();
    add(r.main, on_device[500], 7).value();
    r.main.finish().value();
    CHECK(r.ints[500] == 7);
    CHECK(std::count(r.ints.begin(), r.ints.end(), 0) == std::ssize(r.ints) - 1);
    const std::size_t moved = r.mirrors() ? sizeof(int) : 0;
    CHECK(r.heap.stats().bytes_to_device == moved);
    CHECK(r.heap.stats().bytes_to_host == moved);
    CHECK(strict::counts().bytes_to_device - before.bytes_to_device <= moved);
}

TEST_CASE("Overlapping registration: it is refused, and neighbours are independent",
          "[policies][field]") {
    range_rig r;
    const std::array starts{std::size_t{4}, std::size_t{8}};
    const std::array on_device{r.enrol(starts[0], 4), r.enrol(starts[1], 4)};
    const coarse_heap other = r.make_heap();
    for (const auto& [first, count] : {std::pair{4U, 4U}, {0, 5}, {5, 1}, {11, 4}, {0, 16}}) {
        for (const coarse_heap& heap : {r.heap, other}) {
            check_error(heap.register_range(&r.ints[first], count * sizeof(int)), errc::overlap);
        }
    }
    const std::size_t gone = GENERATE(0U, 1U);
    const std::size_t kept = 1 - gone;
    add(r.main, on_device[gone], 1, 4).value();
    add(r.main, on_device[kept], 2, 4).value();
    r.heap.unregister_range(&r.ints[starts[gone]]).value();
    CHECK(r.ints[starts[gone] + 3] == 1);
    r.ints[starts[gone]] = 50;
    add_unlisted(r.main, on_device[kept], 2, 4).value();
    r.heap.unregister_range(&r.ints[starts[kept]]).value();
    CHECK(r.ints[starts[kept]] == 4);
    CHECK(r.ints[starts[gone]] == 50);
    CHECK(r.enrol(0, 16) != nullptr);
}

TEST_CASE("find_registered knows both addresses of a range, until it is unregistered",
          "[policies]") {
    range_rig r;
    int* on_device = r.enrol(5, 3);
    CHECK((r.pins() || (on_device != &r.ints[5]) == r.mirrors())); // Pinning may give either.
    CHECK(pool::address_of(on_device) % 128 == 5 * sizeof(int));
    for (const int* start : {&r.ints[5], on_device}) {
        const std::optional<umem::registered_info> found = r.gpu.find_registered(start + 2);
        REQUIRE(found);
        CHECK(found->base == &r.ints[5]);
        CHECK(found->size == 3 * sizeof(int));
        CHECK(found->device_base == on_device);
        CHECK_FALSE(r.gpu.find_registered(start - 1));
        CHECK_FALSE(r.gpu.find_registered(start + 3));
    }
    CHECK((r.heap.stats().live_bytes != 0) == r.mirrors());
    r.heap.unregister_range(&r.ints[5]).value();
    CHECK_FALSE(r.gpu.find_registered(&r.ints[5]));
    CHECK_FALSE(r.gpu.find_registered(on_device));
    r.heap.trim().value();
    CHECK(r.heap.stats().reserved_bytes == 0);
}

TEST_CASE("Use lists, commands and host tasks take either address of a range", "[policies]") {
    range_rig r(either_order());
    int* on_device = r.enrol(0, 4);
    int* named = GENERATE(false, true) ? on_device : r.ints.data();
    r.ints = {1, 2, 3, 4};
    int before = 0;
    int after = 0;
    watched_gate held(r);
    stall(r.main, held);
    copy_then_open(held, [&] {
        r.main.copy(&before, named + 1, sizeof(int)).value();
        r.main.submit({read_write(named + 3)}, [&] { return launch_add(r.main, on_device, 10, 4); })
            .value();
        r.main.host_task({read_write(named)}, [&] { r.ints[1] *= 2; }).value();
        r.main.copy(&after, named + 1, sizeof(int)).value();
        r.main.fill(named + 2, 7, 1).value();
        r.main.copy(named + 3, &before, sizeof(int)).value();
        r.main.migrate(named, sizeof(int), umem::location::device).value();
    });
    r.main.finish().value();
    CHECK(after == 24);
    CHECK(std::vector(r.ints.begin(), r.ints.begin() + 5) == std::vector{11, 24, 7, 2, 0});
}

TEST_CASE("A kernel follows a pointer into a registered range", "[policies]") {
    std::array<std::int64_t, 2> tail{0, 5};
    const rig r;
    auto* head = static_cast<std::uintptr_t*>(r.heap.allocate(3 * sizeof(std::int64_t)).value());
    head[0] = pool::address_of(r.heap.register_range(tail.data(), sizeof tail).value());
    head[1] = 1;
    const auto walk = [&](umem::indirect_pointers declared) {
        return launch_kernel(r.main, "walk", 1, declared, head, head + 2);
    };
    r.main.submit(walk).value();
    r.main.finish().value();
    CHECK(head[2] == 6);
    CHECK(tail[1] == 10);
}

TEST_CASE("unregister_range and finish_using wait for work that uses the range", "[policies]") {
    range_rig r;
    const bool unregisters = GENERATE(false, true);
    const bool only_read = GENERATE(false, true);
    CAPTURE(unregisters, only_read);
    int* on_device = r.enrol();
    int* block = new_ints(r.heap);
    const platform::buffer notes(r.session, sizeof(int));
    const auto read = [&] {
        return facts::host_copies_block ? note(r.main, on_device, notes)
                                        : r.main.copy(block, r.ints.data(), sizeof(int));
    };
    r.ints[0] = 1;
    watched_gate held(r);
    stall(r.main, held);
    (only_read ? read() : add(r.main, on_device, 1)).value();
    check_waits_for(held, [&] {
        (unregisters ? r.heap.unregister_range(r.ints.data()) : r.gpu.finish_using(on_device))
            .value();
    });
    CHECK(r.ints[0] == (only_read ? 1 : 2));
}

TEST_CASE("finish_using gives back a block or range beside a stalled stranger", "[policies]") {
    range_rig r;
    const queue stranger = r.make_queue();
    int* block = ordering::new_int(r.heap, 1);
    int* on_device = r.enrol();
    const watched_gate held(r);
    stall(stranger, held);
    add(r.main, block, 1).value();
    add(r.main, on_device, 5).value();
    r.gpu.finish_using(block).value();
    CHECK(*block == 2);
    r.gpu.finish_using(r.ints.data()).value();
    CHECK(r.ints[0] == 5);
    check_error(r.gpu.finish_using(&r.ints[1]), errc::unknown_pointer);
}

TEST_CASE("A named_only heap's ranges are not taken by a submit with no list", "[policies]") {
    range_rig r;
    const coarse_heap aside = r.make_heap({.named_only = true});
    r.enrol_with(aside);
    watched_gate held(r);
    stall(r.main, held);
    r.main.submit(no_work).value();
    CHECK(aside.stats().bytes_to_device == 0);
    CHECK(r.gpu.finish_using(r.ints.data()));
    if (r.pins()) {
        held.open(); // Unpinning waits for every queue.
    }
    CHECK(aside.unregister_range(r.ints.data()));
}

TEST_CASE("Ranges end with their heap", "[policies]") {
    range_rig r;
    const bool used = GENERATE(false, true);
    {
        const coarse_heap brief = r.make_heap();
        int* on_device = r.enrol_with(brief);
        if (used) {
            add(r.main, on_device, 1).value();
        }
    }
    CHECK_FALSE(r.gpu.find_registered(r.ints.data()));
    r.finish_and_free();
    r.ints[0] = 40;
    add_unlisted(r.main, r.enrol(), 2).value();
    r.main.finish().value();
    CHECK(r.ints[0] == 42);
}

TEST_CASE("Mirrors count towards their heap's limit", "[policies]") {
    std::vector<std::byte> own(mib);
    const range_rig r;
    const coarse_heap heap = r.make_heap({.max_bytes = 2 * mib});
    if (GENERATE(false, true)) {
        heap.register_range(own.data(), own.size()).value();
        pool::exhaust(heap, 64 * kib);
    } else {
        pool::exhaust(heap, 64 * kib);
        CHECK(static_cast<bool>(heap.register_range(own.data(), own.size())) == !r.mirrors());
    }
    CHECK(heap.stats().reserved_bytes <= 2 * mib);
}

TEST_CASE("Bad calls on ranges are refused and change nothing", "[policies]") {
    range_rig r;
    int* own = &r.ints[4];
    check_error(r.heap.unregister_range(own), errc::unknown_pointer);
    int* on_device = r.enrol(4, 4);
    check_error(r.heap.register_range(nullptr, 4), errc::invalid_argument, "null");
    check_error(r.heap.register_range(own + 8, 0), errc::invalid_argument, "empty");
    check_error(r.heap.register_range(own + 8, SIZE_MAX), errc::too_large, "limit");
    CHECK_FALSE(r.heap.register_range(on_device, sizeof(int)));
    CHECK_FALSE(r.heap.deallocate(on_device));
    check_error(r.heap.unregister_range(own + 1), errc::unknown_pointer);
    check_error(r.make_heap().unregister_range(own), errc::unknown_pointer);
    check_error(r.main.fill(on_device, 1, 5), errc::invalid_argument, "past its");
    check_error(r.main.copy(own + 1, own + 16, 4 * sizeof(int)), errc::invalid_argument,
                "past its");
    check_error(r.main.copy(own - 1, own + 16, 2 * sizeof(int)), errc::invalid_argument,
                "run into");
    const auto inside = [&] {
        check_error(r.heap.register_range(own + 8, 4), errc::inside_callable);
        check_error(r.heap.unregister_range(own), errc::inside_callable);
        check_error(r.gpu.finish_using(own), errc::inside_callable);
        return launch_add(r.main, on_device, 1);
    };
    r.main.submit(inside).value();
    check_error(r.main.copy(on_device + 1, own, 2 * sizeof(int)), errc::invalid_argument,
                "overlap");
    r.heap.unregister_range(own).value();
    CHECK(*own == 1);
    check_error(r.heap.unregister_range(own), errc::unknown_pointer);
    check_error(r.main.submit({read_write(own)}, ordering::must_not_run), errc::unknown_pointer);
}

TEST_CASE("Any driver call in the life of a mirror may fail", "[policies][strict]") {
    for (std::size_t nth = 1, last = 0; last == 0; ++nth) {
        CAPTURE(nth);
        range_rig r;
        const auto twice = [](auto call) {
            const auto first = call();
            return (first ? first : call()).value();
        };
        r.ints[0] = 1;
        fail_call(nth);
        auto* on_device = static_cast<int*>(
            twice([&] { return r.heap.register_range(r.ints.data(), 2 * sizeof(int)); }));
        twice([&] { return r.main.copy(on_device + 1, &r.ints[9], sizeof(int)); });
        twice([&] { return r.main.finish(); });
        r.ints[0] += 10;
        twice([&] { return r.main.fill(on_device + 1, 5, 1); });
        twice([&] { return r.heap.unregister_range(r.ints.data()); });
        CHECK(r.ints[0] == 11);
        CHECK(r.ints[1] == 5);
        last = strict::failure_pending() ? nth : 0;
        strict::clear_failure();
    }
}

TEST_CASE("Threads register, use and unregister neighbouring ranges of one heap", "[policies]") {
    range_rig r;
    const coarse_heap shared = r.make_heap({.named_only = true});
    run_threads(4, [&](std::size_t index) {
        const queue own = r.make_queue();
        for (int round = 1; round <= 25; ++round) {
            add(own, r.enrol_with(shared, index), 1).value();
            shared.unregister_range(&r.ints[index]).value();
            expect(r.ints[index] == round, "the range came back");
        }
    });
}

TEST_CASE("Of racing registrations of one range, exactly one succeeds", "[policies]") {
    range_rig r;
    std::atomic<std::size_t> wins{0};
    run_threads(4, [&](std::size_t) {
        for (int& next : r.ints) {
            wins += r.heap.register_range(&next, sizeof next) ? 1 : 0;
        }
    });
    CHECK(wins == r.ints.size());
}

TEST_CASE("A range is not given back while another queue copies from it", "[policies][strict]") {
    const range_rig r;
    if (!r.mirrors()) {
        return skip("the device uses registered ranges in place");
    }
    const queue other = r.make_queue();
    int data = 1;
    int copied = 0;
    r.heap.register_range(&data, sizeof data).value();
    gate shut = r.make_gate();
    stall(other, shut);
    other.copy(&copied, &data, sizeof data).value();
    const bool by_task = GENERATE(false, true);
    check_waits_for(shut, [&] {
        if (by_task) {
            r.main.host_task({umem::write(&data)}, [&] { data = 2; }).value();
        } else {
            r.main.submit({umem::read(&data)}, no_work).value();
        }
        r.main.finish().value();
        data = 2;
    });
    other.finish().value();
    CHECK(copied == 1);
    r.heap.unregister_range(&data).value();
}

} // namespace
} // namespace suite::policies
