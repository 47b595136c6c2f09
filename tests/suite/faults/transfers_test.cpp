// Copies, fills, registered ranges and the map table, with a fault at each step in turn.
#include "trial.hpp"

#include <umem/map_table.hpp>

#include <numeric>

namespace suite::faults {
namespace {

// The caller's own memory is static, since an interrupted scenario leaves work pending on it.

TEST_CASE("Any step of copying and filling may fail", "[strict][.sweep]") {
    sweep([](trial& t) {
        const queue& on = t.r.main;
        static std::array<int, 4> own;
        own = {};
        int* grid = t.new_block(0, 8 * sizeof(int));
        t.begin();
        t.must([&] { return on.fill(grid, 7, 8); });
        int* column = t.new_block(1, 2 * sizeof(int));
        column[1] = 2;
        const umem::extent two_rows{sizeof(int), 2};
        t.must([&] { return on.copy({grid, 2 * sizeof(int)}, {column}, two_rows); });
        t.free(column);
        t.must([&] { return on.migrate(grid, sizeof(int), umem::location::device); });
        t.must([&] { return on.copy_and_finish(own.data(), grid, sizeof own); });
        CHECK(own == std::array{1, 7, 2, 7});
        CHECK(grid[7] == 7);
        t.free(grid);
    });
}

TEST_CASE("Any step of a copier's round trip may fail", "[strict][.sweep][threads]") {
    sweep([](trial& t) {
        static std::array<int, 3 * kib> sent;
        static std::array<int, 3 * kib> received;
        std::iota(sent.begin(), sent.end(), 1);
        received = {};
        int* block = t.new_block(0, sizeof sent);
        // A second thread may enqueue more just as the first learns that an unmap has failed.
        const std::size_t threads = t.kind == fault::failed_work ? 1 : 2;
        t.begin();
        const auto copies = t.must([&] {
            return umem::make_copier(
                t.r.gpu, {.threads = threads, .piece_bytes = 4 * kib, .min_staged_bytes = 0});
        });
        t.must([&] { return copies.copy(t.r.main, block, sent.data(), sizeof sent); });
        t.must([&] { return copies.copy(t.r.main, received.data(), block, sizeof sent); });
        CHECK((received == sent));
        t.free(block);
    });
}

TEST_CASE("Any step of using a registered range may fail", "[strict][.sweep]") {
    sweep([](trial& t) {
        const queue& on = t.r.main;
        static std::array<int, 16> own;
        own = {1};
        t.begin();
        auto* on_device = static_cast<int*>(
            t.must([&] { return t.heap.register_range(own.data(), sizeof own); }));
        int amount = 10;
        t.launch_once(
            on, std::vector{read_write(own.data())},
            [&](auto) { return launch_add(on, on_device, amount); },
            [&] {
                --own[0];
                ++amount;
            });
        t.must([&] { return t.heap.unregister_range(own.data()); });
        CHECK(own[0] == 11);
        CHECK_FALSE(t.r.gpu.find_registered(own.data()));
    });
}

TEST_CASE("Any step of a data region may fail", "[strict][.sweep]") {
    sweep([](trial& t) {
        using umem::map;
        const queue& on = t.r.main;
        static std::array<int, 4> values;
        static int* holder;
        values = {1, 2, 3, 4};
        holder = values.data();
        t.begin();
        const auto table = t.must([&] { return umem::make_map_table(t.heap); });
        auto* on_device = static_cast<int*>(
            t.must([&] { return table.enter(on, values.data(), sizeof values, map::to); }));
        t.must([&] {
            return table.enter(on, static_cast<void*>(&holder), sizeof holder, map::alloc);
        });
        t.must([&] { return table.attach(on, &holder); });
        t.launch_once(on, std::vector{read_write(on_device)},
                      [&](auto) { return launch_add(on, on_device, 10, values.size()); });
        CHECK(table.find(values.data())->dynamic_count == 1);
        t.must(
            [&] { return table.exit(on, static_cast<void*>(&holder), sizeof holder, map::from); });
        t.must([&] { return table.exit(on, values.data(), sizeof values, map::from); });
        CHECK(values == std::array{11, 12, 13, 14});
        CHECK(holder == values.data());
        CHECK(table.size() == 0);
        CHECK(table.mirrors().stats().live_bytes == 0);
    });
}

/// Repeats `call`, which copies into `own`, until it works. After a failure, no copy may be left
/// to overwrite what the caller stores next.
void must_leave_no_copy(trial& t, int& own, auto call) {
    for (umem::result<void> outcome; !(outcome = trial::exposed(call));) {
        t.note(outcome.error());
        own = -1;
        t.finish(t.r.main);
        CHECK(own == -1);
    }
}

// If driver calls go on failing, umem cannot wait.
sweep_options faults_that_allow_a_wait() {
    return {.faults = {fault::driver_call, fault::host_allocation, fault::host_allocations}};
}

TEST_CASE("No 3D copy outlasts a blocking call that fails", "[strict][.sweep]") {
    const auto scenario = [](trial& t) {
        static std::array<int, 8> own;
        own = {};
        int* block = t.new_block(7, 4 * sizeof(int));
        const auto copies = umem::make_copier(t.r.gpu, {.min_staged_bytes = mib}).value();
        t.begin();
        must_leave_no_copy(t, own[0], [&] {
            return copies.copy(t.r.main, {own.data(), 2 * sizeof(int), 5 * sizeof(int)}, {block},
                               {sizeof(int), 2, 2});
        });
        CHECK(own[0] == 7);
        t.free(block);
    };
    sweep(scenario, faults_that_allow_a_wait());
}

TEST_CASE("No copy around an attached pointer outlasts a call that fails", "[strict][.sweep]") {
    const auto scenario = [](trial& t) {
        using umem::map;
        const queue& on = t.r.main;
        static struct {
            int count;
            int* self;
            int last;
        } own;
        own = {7, &own.count, 8};
        const auto table = umem::make_map_table(t.heap).value();
        table.enter(on, &own, sizeof own, map::to).value();
        t.begin();
        t.must([&] { return table.attach(on, &own.self); });
        must_leave_no_copy(t, own.count,
                           [&] { return table.update(on, &own, sizeof own, map::from); });
        CHECK(own.count == 7);
        t.must([&] { return table.exit(on, &own, sizeof own, map::alloc); });
    };
    sweep(scenario, faults_that_allow_a_wait());
}

} // namespace
} // namespace suite::faults
