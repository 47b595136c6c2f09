// Threads that touch closed pages at once, or while others use the heap.
#include "helpers.hpp"

#include <strict_opencl/control.hpp>

#include <algorithm>
#include <atomic>
#include <latch>
#include <thread>
#include <vector>

namespace suite::pages {
namespace {

/// Holds the strict driver's maps. Declare it after the threads that wait for them.
class held_maps {
public:
    held_maps() { strict::hold_maps(true); }
    held_maps(const held_maps&) = delete;
    held_maps& operator=(const held_maps&) = delete;
    ~held_maps() { strict::hold_maps(false); }

    static void await_one() {
        while (strict::held_maps() == 0) {
            std::this_thread::yield();
        }
    }
};

TEST_CASE_METHOD(touch_rig, "Threads that touch at once see the device's bytes", "[on-touch]") {
    constexpr std::size_t threads = 12;
    const std::size_t apart = GENERATE(std::size_t{0}, page_ints, piece_ints, 2 * piece_ints);
    CAPTURE(apart);
    const std::span<int> ramp = new_ramp(heap, 2 * mib);

    for (int round = 0; round < 10; ++round) {
        step(*this, ramp);
        std::latch start(threads);
        run_threads(threads, [&](std::size_t thread) {
            const std::size_t index = thread * apart + thread;
            start.arrive_and_wait();
            // Each earlier round has added 1 on the device and 100 here.
            const int seen = load(&ramp[index]);
            expect(seen == static_cast<int>(index) + 101 * round + 1, "no load is stale");
            store(&ramp[index], seen + 100);
        });
    }
}

TEST_CASE_METHOD(touch_rig, "A piece stays closed until its map has ended", "[on-touch][strict]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    const auto load_elsewhere = [&](std::size_t index) {
        return elsewhere([=] { return load(&ramp[index]) - static_cast<int>(index); });
    };
    std::vector<std::future<int>> loads;
    std::future<void> storing;
    const std::size_t mapped = mapped_by(heap, [&] {
        {
            const held_maps held;
            loads.push_back(load_elsewhere(0));
            held_maps::await_one();
            for (const std::size_t index : {std::size_t{0}, page_ints, 8 * piece_ints}) {
                loads.push_back(load_elsewhere(index));
            }
            storing = elsewhere([&] { store(&ramp[1], -1); });
            CHECK(is_blocked(storing));
            CHECK(std::all_of(loads.begin(), loads.end(), is_blocked<int>));
            CHECK(open_bytes(ramp) == 0);
        }
        for (std::future<int>& added : loads) {
            CHECK(added.get() == 1);
        }
        storing.get();
    });
    CHECK(mapped == 2 * piece_bytes);
    CHECK(read_back(main, &ramp[1]) == -1);
}

TEST_CASE_METHOD(touch_rig, "Any call that maps closed pages opens them only afterwards",
                 "[on-touch][strict]") {
    const std::span<int> ramp = stepped_ramp(*this, 256);
    const bool allocates = GENERATE(false, true);
    std::future<void> mapping;
    std::future<bool> touching;
    {
        const held_maps held;
        mapping = elsewhere([&] {
            if (allocates) {
                store(new_ints(heap, ramp.size()), 0);
            } else {
                gpu.prefault(ramp.data(), ramp.size_bytes()).value();
            }
        });
        held_maps::await_one();
        touching = elsewhere([&] { return is_ramp(ramp, 1); });
        CHECK(is_blocked(touching));
    }
    mapping.get();
    CHECK(touching.get());
}

TEST_CASE_METHOD(touch_rig, "A touch waits for no other heap's work", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    const coarse_heap other = make_heap(first_touch);
    const std::span<int> busy = new_ramp(other, mib);
    {
        const gate shut = make_gate();
        stall(main, shut);
        add_to_all(main, busy, 1);
        CHECK(is_ramp(ramp, 1));
    }
    main.finish().value();
    CHECK(is_ramp(busy, 1));
}

TEST_CASE_METHOD(touch_rig, "A callable may touch a heap that its submit does not take",
                 "[on-touch]") {
    const coarse_heap other = make_heap(first_touch);
    const std::span<int> target = new_ramp(other, page_bytes);
    const std::span<int> amounts = stepped_ramp(*this, mib);

    main.submit({umem::read_write(target.data())},
                [&] { return launch_add(main, target.data(), load(&amounts[41]), target.size()); })
        .value();
    main.finish().value();
    CHECK(is_ramp(target, 42));
}

TEST_CASE_METHOD(touch_rig, "umem's own calls may be given closed pages", "[on-touch]") {
    const coarse_heap other = make_heap(first_touch);
    const std::span<int> target = new_ramp(other, page_bytes);
    const std::span<int> ramp = stepped_ramp(*this, mib);

    SECTION("as the pattern of a fill") {
        main.fill(target.data(), ramp[41], target.size()).value();
        CHECK(read_back(main, &target.back()) == 42);
    }
    SECTION("as the values of a buffer") {
        const auto copied = other.make_buffer_from(ramp).value();
        CHECK(is_ramp(copied.host(umem::access::read).value(), 1));
    }
    SECTION("as the memory that a buffer writes back to") {
        const auto over = other.make_buffer_over(ramp).value();
        over.host(umem::access::write).value()[0] = -1;
        do { // Making the buffer has swept them.
            step(*this, ramp);
        } while (is_readable(ramp.data()));
        over.write_back().value();
        CHECK(load(ramp.data()) == -1);
    }
}

TEST_CASE_METHOD(touch_rig, "Touches go on while other heaps come and go", "[on-touch]") {
    const std::span<int> ramp = new_ramp(heap, mib);
    std::atomic<bool> done{false};
    std::future<void> churning = elsewhere([&] {
        while (!done) {
            store(new_ints(make_heap(first_touch)), 1);
        }
    });
    for (int round = 1; round <= 100; ++round) {
        step(*this, ramp);
        CHECK(load(ramp.data()) == round);
    }
    done = true;
    churning.get();
}

} // namespace
} // namespace suite::pages
