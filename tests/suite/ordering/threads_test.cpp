// Many threads on one device.
#include "helpers.hpp"

#include <algorithm>
#include <numeric>

namespace suite::ordering {
namespace {

/// Each round waits in another way.
void wait_somehow(const queue& on, int round) {
    if (round % 3 == 0) {
        on.finish().value();
    } else if (round % 3 == 1) {
        on.record().value().wait().value();
    } else {
        const event end = on.record().value();
        end.wait_without_remap().value();
        static_cast<void>(end.status().value());
        end.wait().value();
    }
}

TEST_CASE("Threads with a named_only heap each keep every store") {
    const bool share_queue = GENERATE(false, true);
    const rig r(either_order());
    run_threads(6, [&](std::size_t index) {
        const int thread = static_cast<int>(index);
        const queue on = share_queue ? r.main : r.make_queue();
        const coarse_heap mine = r.make_heap({.named_only = true});
        int* value = new_ints(mine);
        for (int round = 0; round < 40; ++round) {
            *value = round;
            add(on, value, thread).value();
            const int* fresh = new_int(mine, -round);
            wait_somehow(on, round);
            expect(*value == round + thread && *fresh == -round, "both stores are kept");
        }
    });
}

TEST_CASE("Submitters, host tasks and waiters on one heap lose no update") {
    const queue_order order = either_order();
    const rig r(order);
    constexpr int threads = 6;
    constexpr int rounds = 60;
    std::vector<int*> counters(threads);
    std::generate(counters.begin(), counters.end(), [&] { return new_int(r.heap, 0); });
    run_threads(threads, [&](std::size_t index) {
        const int thread = static_cast<int>(index);
        const queue on = thread < 2 ? r.main : r.make_queue(order);
        int* counter = counters[index];
        for (int round = 1; round <= rounds; ++round) {
            const int turn = round + thread;
            if (turn % 7 == 0) {
                on.host_task({read_write(counter)}, [counter] { ++*counter; }).value();
            } else {
                (turn % 2 == 0 ? add : add_unlisted)(on, counter, 1, 1).value();
            }
            r.heap.deallocate(new_ints(r.heap, 1024)).value();
            if (turn % 5 == 0) {
                // Another thread may take the heap at any time, so the host cannot look itself.
                expect(read_back(on, counter) == round, "no update is lost");
            } else if (turn % 4 == 0) {
                wait_somehow(on, round);
            } else if (turn % 11 == 0) {
                r.gpu.finish().value();
            }
        }
    });
    r.gpu.finish().value();
    for (const int* counter : counters) {
        CHECK(*counter == rounds);
    }
}

TEST_CASE("Parallel copies: eight threads each get their own pattern back", "[field]") {
    const policy_rig r(reached_by::commands);
    constexpr std::size_t count = 16 * kib;
    run_threads(8, [&](std::size_t index) {
        const int thread = static_cast<int>(index);
        const queue on = r.make_queue();
        std::vector<int> sent(count);
        std::vector<int> received(count);
        for (int round = 0; round < 15; ++round) {
            std::iota(sent.begin(), sent.end(), (thread * 100 + round) << 16);
            int* block = new_ints(r.heap, count);
            on.copy(block, sent.data(), count * sizeof(int)).value();
            on.copy_and_finish(received.data(), block, count * sizeof(int)).value();
            r.heap.deallocate(block).value();
            expect(received == sent, "the pattern comes back");
        }
    });
}

} // namespace
} // namespace suite::ordering
