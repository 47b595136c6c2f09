// What moves between a buffer's sides, and when.
#include "helpers.hpp"

namespace suite::buffers {
namespace {

struct ints_moved {
    std::size_t to_device = 0;
    std::size_t to_host = 0;
};

/// A buffer of 1,000 ones that only the host has so far.
struct metered {
    /// By the heap's own count and by the strict driver's. With one side, nothing may ever move.
    void check_moves(ints_moved expected, const auto& action) const {
        const umem::heap_stats before = heap.stats();
        const strict::counters driver_before = strict::counts();
        action();
        const umem::heap_stats after = heap.stats();
        const strict::counters driver_after = strict::counts();
        const std::size_t bytes_each = two_sides ? sizeof(int) : 0;
        CAPTURE(expected.to_device, expected.to_host);
        CHECK(after.bytes_to_device - before.bytes_to_device == expected.to_device * bytes_each);
        CHECK(after.bytes_to_host - before.bytes_to_host == expected.to_host * bytes_each);
        if (strict::active()) {
            CHECK(driver_after.bytes_to_device - driver_before.bytes_to_device ==
                  expected.to_device * bytes_each);
            CHECK(driver_after.bytes_to_host - driver_before.bytes_to_host ==
                  expected.to_host * bytes_each);
            CHECK(driver_after.maps == driver_before.maps);
        }
    }

    void check_view_moves(std::size_t to_host, access mode, umem::slice part) const {
        check_moves({0, to_host}, [&] { values.host(mode, part).value().close(); });
    }

    void check_read(std::size_t to_host, umem::slice part, int value) const {
        check_moves({0, to_host},
                    [&] { CHECK(contents(values, part) == numbers(part.count, value)); });
    }

    void check_add_moves(std::size_t to_device) const {
        check_moves({to_device, 0}, [&] { add_to(on, values, 10).value(); });
    }

    const queue& on;
    const some_heap& heap;
    ints values = new_buffer(heap, numbers(1000, 1));
    bool two_sides = has_two_sides(values);
};

POLICY_CASE(stays_put, "A buffer stays where it was last used, whatever drains", BUFFER_VARIANTS) {
    const metered m{r.main, heap};
    const int* address = m.values.device_data();
    m.check_moves({}, [&] { r.main.submit(no_work).value(); });
    m.check_moves({}, [&] { r.main.submit({read_write(heap)}, no_work).value(); });
    m.check_add_moves(1000);
    m.check_moves({}, [&] {
        const umem::sync_guard guard{r.main};
        r.main.record().value().wait().value();
        r.main.finish().value();
        r.gpu.finish().value();
        heap.trim().value();
    });
    m.check_add_moves(0);
    m.check_read(1000, {0, 1000}, 21);
    CHECK(m.values.device_data() == address);
}

POLICY_CASE(only_the_range, "Only the viewed range of a buffer moves, and only once",
            BUFFER_VARIANTS) {
    const metered m{r.main, heap};
    m.check_add_moves(1000);
    m.check_read(10, {100, 10}, 11);
    m.check_read(0, {102, 5}, 11);
    m.check_read(20, {90, 30}, 11);
    m.check_view_moves(7, access::write, {500, 7});
    m.check_view_moves(3, access::read_write, {505, 5});
    m.check_view_moves(0, access::discard, {990, 10});
    m.check_view_moves(0, access::write, {700, 0});
    m.check_add_moves(20);
    m.check_read(990, {0, 990}, 21); // So `write` kept what it did not overwrite.
}

POLICY_CASE(only_read, "What one side of a buffer only read is not copied back", BUFFER_LAYOUTS) {
    const metered m{r.main, heap};
    const ints seen = heap.make_buffer<int>(1).value();
    m.check_moves({1000, 0}, [&] { pick(r.main, seen, m.values).value(); });
    m.check_read(0, {0, 1000}, 1);
    m.check_add_moves(0);
    m.check_read(1000, {0, 1000}, 11);
    m.check_moves({}, [&] { pick(r.main, seen, m.values).value(); });
    m.check_read(0, {0, 1000}, 11);
    CHECK(contents(seen) == numbers{11});
}

POLICY_CASE(submit_modes, "A submit uploads a buffer once, unless it discards it", BUFFER_LAYOUTS) {
    const metered m{r.main, heap};
    const auto check_submit = [&](std::size_t to_device, std::initializer_list<umem::use> uses) {
        std::ranges::fill(m.values.host(access::discard).value(), 1);
        m.check_moves({to_device, 0}, [&] { r.main.submit(uses, no_work).value(); });
    };
    check_submit(0, {umem::discard(m.values)});
    check_submit(1000, {umem::write(m.values)});
    m.check_read(1000, {0, 1000}, 1);
    check_submit(1000, {umem::read(m.values), umem::write(m.values)});
    check_submit(1000, {umem::discard(m.values), umem::read(m.values)});
    m.check_read(1000, {0, 1000}, 1);

    const ints unset = heap.make_buffer<int>(1000).value();
    m.check_moves({}, [&] { r.main.submit({read_write(unset)}, no_work).value(); });
}

FIELD_POLICY_CASE(overlapping, "Overlapping views close in either order", BUFFER_VARIANTS) {
    const bool reader_first = GENERATE(false, true);
    const metered m{r.main, heap};
    m.check_add_moves(1000);
    m.check_moves({0, 150}, [&] {
        auto writer = m.values.host(access::write, {50, 100}).value();
        writer[0] = 5;
        auto reader = m.values.host(access::read, {0, 100}).value();
        writer[1] = 6;
        CHECK(numbers(&reader[49], &reader[53]) == numbers{11, 5, 6, 11});
        if (reader_first) {
            reader.close();
        }
        writer[2] = 7;
        writer.close();
    });
    m.check_add_moves(100);
    CHECK(contents(m.values, {49, 5}) == numbers{21, 15, 16, 17, 21});
}

POLICY_CASE(in_place, "Buffers of memory that both sides reach have one side", fine_grain,
            fine_grain_atomics, pinned_host, usm_host, noncoherent_host) {
    const ints values = new_buffer(heap, {1});
    CHECK_FALSE(has_two_sides(values));
    CHECK(r.gpu.find(values.device_data())->kind == heap.plan().kind);
}

TEST_CASE("Buffers and raw blocks of one heap do not move each other", "[buffers]") {
    const rig r;
    const ints values = new_buffer(r.heap, {1});
    int* raw = ordering::new_int(r.heap, 2);
    watched_gate held(r);
    stall(r.main, held);
    add_to(r.main, values, 10).value();
    *raw = 3;
    held.open();

    auto view = values.host(access::read_write).value();
    add_unlisted(r.main, raw, 20).value();
    view[0] += 100;
    r.main.finish().value();
    CHECK(*raw == 23);
    view.close();
    CHECK(seen_by_device(r.main, r.heap, values) == 111);
}

POLICY_CASE(copied_view, "A view may be one side of a copy", BUFFER_LAYOUTS) {
    const ints from = new_buffer(heap, {1, 2});
    const ints to = heap.make_buffer<int>(2).value();
    int* raw = new_ints(r.heap, 2);
    r.main.copy_and_finish(raw, from.host(access::read).value().data(), from.size_bytes()).value();
    r.main.copy_and_finish(to.host(access::discard).value().data(), raw, to.size_bytes()).value();
    add_to(r.main, to, 10).value();
    CHECK(contents(to) == numbers{11, 12});
}

POLICY_CASE(for_copies, "A buffer of copies-only memory serves copies", copies_only) {
    const ints values = new_buffer(heap, {7});
    CHECK(read_back(r.main, values.host(access::read).value().data()) == 7);
}

POLICY_CASE(indirect, "A kernel may follow pointers between named buffers", BUFFER_LAYOUTS) {
    // Each starts with a node: the next one's address, and a value.
    const auto first = heap.make_buffer<std::int64_t>(2).value();
    const auto second = heap.make_buffer<std::int64_t>(mib).value();
    const auto sum = heap.make_buffer<std::int64_t>(1).value();
    const auto next = static_cast<std::int64_t>(pool::address_of(second.device_data()));
    std::ranges::copy(std::array<std::int64_t, 2>{next, 1},
                      first.host(access::discard).value().begin());
    std::ranges::copy(std::array<std::int64_t, 2>{0, 20},
                      second.host(access::discard, {0, 2}).value().begin());
    const auto walk = [&](umem::indirect_pointers declared) {
        return launch_kernel(r.main, "walk", 1, declared, first.device_data(), sum.device_data());
    };
    r.main.submit({read_write(first), read_write(second), umem::discard(sum)}, walk).value();
    CHECK(sum.host(access::read).value()[0] == 21);
    CHECK(second.host(access::read, {1, 1}).value()[0] == 40);
}

} // namespace
} // namespace suite::buffers
