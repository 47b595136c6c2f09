// OpenMP's map rules, one at a time.
#include "helpers.hpp"

namespace suite::transfers {
namespace {

using ints = table_rig::ints;

const umem::copier_options no_ring{.min_staged_bytes = umem::unlimited};

TEST_CASE("Map types copy in their own direction", "[map_table]") {
    with_and_without_zero_copy([](table_rig& r) {
        r.add(r.enter(map::to), 10);
        r.exit(map::from);
        CHECK(r.host == ints{11, 12, 13, 14});

        r.main.fill(r.enter(map::alloc), 7, r.host.size()).value();
        r.exit(map::from);
        CHECK(r.host == ints{7, 7, 7, 7});
        CHECK(r.table.size() == 0);
        CHECK(r.table.mirrors().stats().live_bytes == 0);
    });
}

TEST_CASE("Always and update copy just the part named", "[map_table]") {
    with_and_without_zero_copy([](table_rig& r) {
        int* const device = r.enter(map::to);
        r.host[1] = 20;
        CHECK(r.enter(map::always | map::to, 1, 1) == device + 1);
        r.host[2] = 30;
        r.update(map::to, 2, 1);
        r.add(device + 1, 1, 1);
        r.exit(map::always | map::from, 1, 1);
        CHECK(r.host == ints{1, 21, 30, 4});
        r.add(device + 2, 1, 2);
        r.update(map::from, 2, 2);
        CHECK(r.host == ints{1, 21, 31, 5});
        CHECK(r.table.device_address(&r.host[3]) == device + 3);
    });
}

TEST_CASE("Only the first entry and the last exit copy", "[map_table]") {
    table_rig r;
    int* const device = r.enter(map::to);
    r.host.fill(0);
    CHECK(r.enter(map::to | map::present | map::close) == device);
    r.exit(map::from);
    CHECK(r.host == ints{});
    SECTION("from, of a part") {
        r.exit(map::from, 1, 2);
        CHECK(r.host == ints{0, 2, 3, 0});
    }
    SECTION("release") {
        r.exit(map::alloc);
        CHECK(r.host == ints{});
    }
    CHECK(r.table.device_address(r.host.data()) == nullptr);
}

TEST_CASE("Remove clears one count, and a hold outlives it", "[map_table]") {
    with_and_without_zero_copy([](table_rig& r) {
        int* const device = r.enter(map::to | map::hold);
        r.enter(map::to);
        r.enter(map::to);
        r.exit(map::remove);
        if (!r.table.is_zero_copy()) {
            CHECK(r.table.find(r.host.data()).value().dynamic_count == 0);
            CHECK(r.table.find(r.host.data()).value().hold_count == 1);
        }
        r.add(device, 10);
        r.exit(map::from | map::hold);
        CHECK(r.host == ints{11, 12, 13, 14});
        CHECK(r.table.size() == 0);
    });
}

TEST_CASE("Empty ranges map nothing new", "[map_table]") {
    with_and_without_zero_copy([](table_rig& r) {
        CHECK(r.enter(map::to, 0, 0) == (r.table.is_zero_copy() ? r.host.data() : nullptr));
        CHECK(r.table.enter(r.main, nullptr, 0, map::to).value() == nullptr);
        CHECK(r.table.size() == 0);
        int* const device = r.enter(map::to, 0, 2);
        CHECK(r.enter(map::to, 1, 0) == device + 1);
        CHECK(r.enter(map::to, 2, 0) == (r.table.is_zero_copy() ? &r.host[2] : nullptr));
    });
}

TEST_CASE("An implicit partial overlap uses the first entry that it meets", "[map_table]") {
    table_rig r;
    int* const low = r.enter(map::to, 1, 1);
    r.enter(map::to, 2, 1);
    CHECK(r.enter(map::to | map::implicit) + 1 == low);
    r.host.fill(0);
    r.exit(map::always | map::from | map::implicit);
    CHECK(r.host == ints{0, 2, 0, 0});
    CHECK(r.table.size() == 2);
}

TEST_CASE("Bad input changes nothing in a map table", "[map_table]") {
    table_rig r;
    const auto& [table, on] = std::tie(r.table, r.main);
    int* const at = r.host.data();
    int* const device = r.enter(map::to, 1, 2);
    r.host.fill(0);
    for (const int* start : {at, at + 2}) {
        check_error(table.enter(on, start, 8, map::always | map::to), errc::overlap, "overlap");
        check_error(table.exit(on, start, 8, map::from), errc::overlap, "map_table::exit");
        check_error(table.update(on, start, 8, map::from), errc::overlap);
        check_error(table.associate(start, 8, device), errc::overlap);
    }
    check_error(table.enter(on, at, 4, map::present), errc::not_present, "not mapped");
    check_error(table.exit(on, at, 4, map::present), errc::not_present);
    check_error(table.update(on, at, 4, map::to | map::present), errc::not_present);
    check_error(table.update(on, at + 1, 4, map::tofrom), errc::invalid_argument);
    check_error(table.enter(on, nullptr, 4, map::to), errc::invalid_argument, "null");
    check_error(table.enter(on, at + 1, SIZE_MAX, map::to), errc::invalid_argument, "past");
    check_error(table.associate(at, 0, device), errc::invalid_argument, "empty");
    check_error(table.associate(at, 4, nullptr), errc::invalid_argument, "null");
    check_error(table.associate(at + 3, mib, device), errc::invalid_argument, "past its block");
    check_error(table.disassociate(at + 1), errc::not_present);

    {
        const rig other;
        check_error(table.enter(other.main, at, 4, map::to), errc::invalid_argument, "queue");
        check_error(table.exit(other.main, at + 1, 8, map::alloc), errc::invalid_argument, "queue");
    }

    CHECK(r.host == ints{});
    CHECK(table.size() == 1);
    r.exit(map::from, 1, 2);
    CHECK(r.host == ints{0, 2, 3, 0});
    CHECK(table.mirrors().stats().live_bytes == 0);
}

TEST_CASE("Zero-copy allocates and copies nothing, unless close is required to", "[map_table]") {
    const zero_copy_mode mode = GENERATE(zero_copy_mode::force, zero_copy_mode::require);
    if (!device_allows(mode)) {
        return;
    }
    table_rig r({.zero_copy = mode});
    {
        // Any copy would wait for this.
        const ordering::watched_gate shut(r);
        stall(r.main, shut);
        CHECK(r.enter(map::always | map::to | map::present, 0, 2) == r.host.data());
        CHECK(r.enter(map::to, 1, 2) == &r.host[1]);
        r.update(map::to | map::present);
        r.exit(map::remove | map::present);
    }
    CHECK(r.table.size() == 0);
    CHECK(r.table.mirrors().stats().driver_calls == 0);

    int* const device = r.enter(map::to | map::close);
    CHECK((device != r.host.data()) == (mode == zero_copy_mode::require));
    CHECK(r.enter(map::to) == device);
    r.add(device, 10);
    r.exit(map::from | map::remove);
    CHECK(r.host == ints{11, 12, 13, 14});
}

TEST_CASE("An associated range is copied on request, and no exit removes it",
          "[map_table][field]") {
    with_and_without_zero_copy([](table_rig& r) {
        const device_heap storage = r.make_device_heap();
        int* const device = new_ints(storage, r.host.size());
        r.table.associate(r.host.data(), sizeof r.host, device).value();
        CHECK(r.table.associate(r.host.data(), sizeof r.host, device));
        check_error(r.table.associate(r.host.data(), 4, device), errc::overlap);
        check_error(r.table.disassociate(&r.host[1]), errc::not_present);

        int* const unmapped_holder = r.host.data();
        check_error(r.table.attach(r.main, &unmapped_holder), errc::not_present);

        CHECK(r.enter(map::always | map::to | map::hold) == device);
        check_error(r.table.disassociate(r.host.data()), errc::invalid_argument, "hold");
        r.add(device, 10);
        r.exit(map::from | map::remove | map::hold);
        CHECK(r.host == ints{1, 2, 3, 4});
        r.update(map::from);
        CHECK(r.host == ints{11, 12, 13, 14});

        r.table.disassociate(r.host.data()).value();
        CHECK(read_back(r.main, device) == 11);
        CHECK(r.enter(map::to) != device);
        r.exit(map::alloc);
        CHECK(r.table.size() == 0);
    });
}

TEST_CASE("A copy back waits for another queue's work on the mirror", "[map_table]") {
    table_rig r;
    const queue other = r.make_queue();
    int* const device = r.enter(map::to);
    gate shut = r.make_gate();
    stall(other, shut);
    add(other, device, 10).value();
    check_waits_for(shut, [&] { r.exit(map::from); });
    CHECK(r.host == ints{11, 2, 3, 4});
}

TEST_CASE("A mirror keeps the alignment of its range", "[map_table]") {
    table_rig r;
    alignas(128) const std::array<std::byte, 512> record{};
    const void* const device = r.table.enter(r.main, &record[4], 256, map::to).value();
    CHECK(pool::address_of(device) % 128 == 4);
}

TEST_CASE("Mirrors stay within max_bytes", "[map_table]") {
    table_rig r({.max_bytes = mib, .zero_copy = zero_copy_mode::forbid});
    const std::array ranges{bytes(600 * kib), bytes(600 * kib)};
    for (std::size_t turn = 0; turn < 4; ++turn) {
        const bytes& now = ranges[turn % 2];
        const bytes& next = ranges[1 - (turn % 2)];
        REQUIRE(r.table.enter(r.main, now.data(), now.size(), map::to));
        check_error(r.table.enter(r.main, next.data(), next.size(), map::to), errc::out_of_memory);
        CHECK(r.table.size() == 1);
        r.table.exit(r.main, now.data(), now.size(), map::alloc).value();
    }
    CHECK(r.table.mirrors().stats().reserved_bytes <= mib);
}

/// What the kernel `walk` follows.
struct link {
    link* next;
    std::int64_t value;
};

TEST_CASE("An attached pointer keeps each side's value through later copies", "[map_table]") {
    with_and_without_zero_copy([](table_rig& r) {
        link tail{nullptr, 2};
        link head{&tail, 1};
        std::int64_t sum = 0;
        const auto enter = [&](auto& object) {
            return r.table.enter(r.main, &object, sizeof object, map::to).value();
        };
        void* const first = enter(head);
        void* const total = enter(sum);
        enter(tail);
        r.table.attach(r.main, &head.next).value();
        head.value = 10;
        r.table.update(r.main, &head, sizeof head, map::to).value();
        r.table.update(r.main, reinterpret_cast<char*>(&head) + 1, 2, map::to).value();
        const auto walk = [&](umem::indirect_pointers reached) {
            return launch_kernel(r.main, "walk", 1, reached, first, total);
        };
        r.main.submit(walk).value();
        r.table.update(r.main, reinterpret_cast<char*>(&head) + 1, 2, map::from).value();
        r.table.exit(r.main, &head, sizeof head, map::from).value();
        r.table.exit(r.main, &tail, sizeof tail, map::from).value();
        r.table.exit(r.main, &sum, sizeof sum, map::from).value();
        CHECK(head.next == &tail);
        CHECK(std::array{head.value, tail.value, sum} == std::array<std::int64_t, 3>{20, 4, 12});
    });
}

TEST_CASE("A pointer attaches to an array section, until its holder is removed", "[map_table]") {
    with_and_without_zero_copy([](table_rig& r) {
        int* pointer = r.host.data();
        const void* const holder = static_cast<const void*>(&pointer);
        const auto value_on_device = [&] {
            int* value = nullptr;
            r.main
                .copy_and_finish(static_cast<void*>(&value), r.table.device_address(holder),
                                 sizeof value)
                .value();
            return pool::address_of(value);
        };
        const int* const section = r.enter(map::to, 2, 2);
        if (!r.table.is_zero_copy()) {
            check_error(r.table.attach(r.main, &pointer, &r.host[2]), errc::not_present);
        }
        r.table.enter(r.main, holder, sizeof pointer, map::to).value();
        if (!r.table.is_zero_copy()) {
            check_error(r.table.attach(r.main, &pointer), errc::not_present);
        }
        r.table.attach(r.main, &pointer, &r.host[2]).value();
        CHECK(value_on_device() + (2 * sizeof(int)) == pool::address_of(section));

        r.table.exit(r.main, holder, sizeof pointer, map::from).value();
        r.table.enter(r.main, holder, sizeof pointer, map::to).value();
        CHECK(value_on_device() == pool::address_of(r.host.data()));
    });
}

TEST_CASE("Copies keep the latest attachment, and the data on both sides of it", "[map_table]") {
    table_rig r;
    int* const device = r.enter(map::to);
    using pointers = std::array<int*, 3>;
    pointers slots{&r.host[0], &r.host[1], &r.host[2]};
    void* const mirror = r.table.enter(r.main, &slots, sizeof slots, map::to).value();
    r.table.attach(r.main, &slots[1]).value();
    slots[1] = &r.host[3];
    r.table.attach(r.main, &slots[1]).value();
    r.table.update(r.main, &slots, sizeof slots, map::to).value();
    pointers seen{};
    r.main.copy_and_finish(&seen, mirror, sizeof seen).value();
    CHECK(seen == pointers{&r.host[0], device + 3, &r.host[2]});
    slots[0] = slots[2] = nullptr;
    r.table.exit(r.main, &slots, sizeof slots, map::from).value();
    CHECK(slots == pointers{&r.host[0], &r.host[3], &r.host[2]});
}

TEST_CASE("Any driver call of a map table may fail", "[map_table][strict]") {
    const umem::copier_options copies = GENERATE(false, true) ? small_ring(1) : no_ring;
    const queue_order order = either_order();
    const auto unmapped = [&] {
        return std::make_unique<table_rig>(umem::heap_options{.zero_copy = zero_copy_mode::forbid},
                                           copies, order);
    };
    const auto mapped = [&] {
        auto r = unmapped();
        r->enter(map::to);
        r->host.fill(0);
        return r;
    };
    const auto count = [](table_rig& r) {
        return r.table.find(r.host.data()).value_or(umem::map_info{}).dynamic_count;
    };
    const auto enter = [](table_rig& r) {
        return r.table.enter(r.main, r.host.data(), sizeof r.host, map::always | map::to);
    };
    const auto exit = [](table_rig& r) {
        return r.table.exit(r.main, r.host.data(), sizeof r.host, map::from);
    };
    fail_each_call(unmapped, enter, [&](table_rig& r, bool failed) {
        CHECK(count(r) == (failed ? 0 : 1));
        CHECK((r.table.mirrors().stats().live_bytes == 0) == failed);
        CHECK(read_back(r.main, r.enter(map::to) + 3) == 4);
    });
    fail_each_call(mapped, enter,
                   [&](table_rig& r, bool failed) { CHECK(count(r) == (failed ? 1 : 2)); });
    fail_each_call(mapped, exit, [&](table_rig& r, bool failed) {
        CHECK(count(r) == (failed ? 1 : 0));
        r.exit(map::from);
        CHECK(r.host == ints{1, 2, 3, 4});
    });
}

TEST_CASE("A copy back whose wait fails still ends first, and spares attached pointers",
          "[map_table][strict]") {
    if (facts::host_copies_block) {
        return skip("a copy to pageable memory has ended when it returns");
    }
    const table_rig r({.zero_copy = zero_copy_mode::forbid}, no_ring);
    link head{&head, 1};
    r.table.enter(r.main, &head, sizeof head, map::to).value();
    r.table.attach(r.main, &head.next).value();
    ordering::watched_gate shut(r);
    stall(r.main, shut);
    fail_call(facts::wait_call, 1);
    umem::result<void> exited;
    check_waits_for(shut, [&] { exited = r.table.exit(r.main, &head, sizeof head, map::from); });
    check_error(exited, errc::driver_failure);
    CHECK(head.next == &head);
}

TEST_CASE("A copy back does not wait for a queue that only copied a neighbour back",
          "[map_table]") {
    if (is_hip_hardware()) {
        return skip("streams share hardware queues");
    }
    table_rig r;
    const queue other = r.make_queue();
    r.enter(map::to);
    r.table.exit(other, r.host.data(), sizeof r.host, map::from).value();
    const ordering::watched_gate shut(r);
    stall(other, shut);
    r.add(r.enter(map::to), 10);
    r.exit(map::from);
    CHECK(r.host == table_rig::ints{11, 12, 13, 14});
}

TEST_CASE("Another queue's results arrive with and without zero-copy", "[map_table]") {
    with_and_without_zero_copy([](table_rig& r) {
        const queue other = r.make_queue();
        int* values = r.enter(map::to);
        gate shut = r.make_gate();
        stall(other, shut);
        r.gpu.finish_using(values).value(); // The gate names nothing.
        r.add(values, 1);
        r.main.finish().value();
        add(other, values, 10, table_rig::size).value();
        check_waits_for(shut, [&] { r.exit(map::from); });
        CHECK(r.host == table_rig::ints{12, 13, 14, 15});
        other.finish().value();
    });
}

} // namespace
} // namespace suite::transfers
