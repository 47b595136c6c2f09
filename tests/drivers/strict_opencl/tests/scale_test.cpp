// The layer must outlast the library's largest tests.
#include "rig.hpp"

#include <malloc.h>

namespace strict::test {

TEST_CASE_METHOD(rig, "Thousands of allocations can be live and declared") {
    std::vector<void*> blocks(5000);
    for (void*& each : blocks) {
        each = allocate();
    }
    REQUIRE(std::ranges::count(blocks, nullptr) == 0);
    const auto add = kernel("add");
    check(support::declare_pointers(add.get(), blocks), "declare");
    fill(first, block, 1);
    check(support::launch(first.get(), add.get(), 1, block, 1), "add");
    CHECK(read_device(first, block) == 2);
}

TEST_CASE_METHOD(rig, "A long run with no host wait keeps memory bounded") {
    const owned_queue& queue = GENERATE(false, true) ? unordered : first;
    const auto run = [&](int rounds) {
        for (int round = 1; round <= rounds; ++round) {
            map(queue, block, sizeof(int));
            barrier(queue);
            unmap(queue, block);
            barrier(queue);
            fill(queue, block, round, sizeof(int));
            const auto last = barrier(queue);
            if (round % 100 == 0) {
                flush(queue);
                poll_until_ended(last);
            }
        }
        return mallinfo2().uordblks;
    };
    const std::size_t warm = run(1000);
    CHECK(run(20'000) <= warm + (std::size_t{256} << 10));
    CHECK(read_device(queue, block) == 20'000);
    CHECK(take_breaches().empty());
}

TEST_CASE_METHOD(rig, "One user event can hold back very many commands") {
    constexpr int commands = 100'000;
    support::gate gate{context};
    check(gate.hold(first.get()), "hold");
    for (int i = 1; i <= commands; ++i) {
        fill(first, block, i, sizeof(int));
    }
    gate.open();
    CHECK(read_device(first, block) == commands);
}

TEST_CASE_METHOD(rig, "Cancelled kernels never hold up the others") {
    constexpr int rounds = 1000;
    int* const untouched = allocate();
    fill(first, block, 0);
    wait(fill(first, untouched, 0));
    for (int round = 0; round < rounds; ++round) {
        support::gate gate{context};
        check(gate.hold(unordered.get()), "hold");
        launch(unordered, "add", untouched, 1);
        launch(unordered, "add", untouched, 1);
        launch(first, "add", block, 1);
        gate.fail();
    }
    finish(unordered);
    CHECK(read_device(first, block) == rounds);
    CHECK(read_device(first, untouched) == 0);
}

TEST_CASE_METHOD(rig, "Many threads make round trips at once") {
    constexpr int rounds = 200;
    std::vector<int*> blocks(8);
    {
        std::vector<std::jthread> threads;
        for (int*& mine : blocks) {
            mine = allocate();
            threads.emplace_back([mine, add = kernel("add"), queue = session().make_queue()] {
                fill(queue, mine, 0);
                wait(map(queue, mine));
                for (int round = 0; round < rounds; ++round) {
                    *mine += 1;
                    unmap(queue, mine);
                    check(support::launch(queue.get(), add.get(), 1, mine, 2), "add");
                    wait(map(queue, mine));
                }
            });
        }
    }
    for (const int* each : blocks) {
        CHECK(*each == 3 * rounds);
    }
    CHECK(take_breaches().empty());
}

} // namespace strict::test
