// Many threads on one device.
#include "helpers.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace suite::ordering {
namespace {

/// Runs `work(index)` on `count` threads at once, and sums what they return.
int sum_over_threads(int count, const std::function<int(int)>& work) {
    std::vector<std::future<int>> threads(static_cast<std::size_t>(count));
    int index = 0;
    for (std::future<int>& thread : threads) {
        thread = elsewhere([&work, mine = index++] { return work(mine); });
    }
    int sum = 0;
    for (std::future<int>& thread : threads) {
        sum += thread.get();
    }
    return sum;
}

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
    const int wrong = sum_over_threads(6, [&](int thread) {
        const queue on = share_queue ? r.main : r.make_queue();
        const coarse_heap mine = r.make_heap({.named_only = true});
        int* value = new_ints(mine);
        int misses = 0;
        for (int round = 0; round < 40; ++round) {
            *value = round;
            add(on, value, thread).value();
            const int* fresh = new_int(mine, -round);
            wait_somehow(on, round);
            misses += int{*value != round + thread} + int{*fresh != -round};
        }
        return misses;
    });
    CHECK(wrong == 0);
}

TEST_CASE("Submitters, host tasks and waiters on one heap lose no update") {
    const queue_order order = either_order();
    const rig r(order);
    constexpr int threads = 6;
    constexpr int rounds = 60;
    std::vector<int*> counters(threads);
    std::generate(counters.begin(), counters.end(), [&] { return new_int(r.heap, 0); });
    const int wrong = sum_over_threads(threads, [&](int thread) {
        const queue on = thread < 2 ? r.main : r.make_queue(order);
        int* counter = counters[static_cast<std::size_t>(thread)];
        int misses = 0;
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
                misses += int{read_back(on, counter) != round};
            } else if (turn % 4 == 0) {
                wait_somehow(on, round);
            } else if (turn % 11 == 0) {
                r.gpu.finish().value();
            }
        }
        return misses;
    });
    CHECK(wrong == 0);
    r.gpu.finish().value();
    for (const int* counter : counters) {
        CHECK(*counter == rounds);
    }
}

TEST_CASE("Parallel copies: eight threads each get their own pattern back") {
    const rig r;
    constexpr std::size_t count = 16 * kib;
    const int wrong = sum_over_threads(8, [&](int thread) {
        const queue on = r.make_queue();
        std::vector<int> sent(count);
        std::vector<int> received(count);
        int misses = 0;
        for (int round = 0; round < 15; ++round) {
            std::iota(sent.begin(), sent.end(), (thread * 100 + round) << 16);
            int* block = new_ints(r.heap, count);
            on.copy(block, sent.data(), count * sizeof(int)).value();
            on.copy_and_finish(received.data(), block, count * sizeof(int)).value();
            r.heap.deallocate(block).value();
            misses += int{received != sent};
        }
        return misses;
    });
    CHECK(wrong == 0);
}

} // namespace
} // namespace suite::ordering
