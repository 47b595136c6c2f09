// Many blocks, buffers, registered ranges and map-table entries.
#pragma once

#include "scene.hpp"

#include <umem/map_table.hpp>

#include <array>
#include <span>

namespace bench {

inline void submit_naming_all(phases& run, const queue& on, const auto& named) {
    std::vector<umem::use> uses;
    uses.reserve(named.size());
    for (const auto& next : named) {
        uses.push_back(umem::read_write(next));
    }
    run.time("one submit that names all", [&] { on.submit(uses, no_work).value(); });
}

inline void live_blocks(std::size_t count, phases& run) {
    const scene at;
    const heap blocks = at.new_heap({});
    std::size_t number = 0;
    const auto live = make_many(run, "allocate and write", count, [&] {
        auto* block = static_cast<std::size_t*>(blocks.allocate(32 + (number % 3 * 16)).value());
        *block = number++;
        return block;
    });
    run.time("submit and finish", [&] {
        at.queue.submit(no_work).value();
        at.queue.finish().value();
    });
    submit_naming_all(run, at.queue, live);
    at.queue.finish().value();
    number = 0;
    run.time_each("find and read", live, [&](const std::size_t* block) {
        require(at.device.find(block + 1) && *block == number++, "every block is intact");
    });
    run.time_each("stats, once for each 100", std::span(live).first(count / 100),
                  [&](auto*) { require(blocks.stats().live_bytes != 0, "blocks are live"); });
    run.time("free every other, then the rest", [&] {
        for (const std::size_t first : {0U, 1U}) {
            for (std::size_t index = first; index < count; index += 2) {
                blocks.deallocate(live[index]).value();
            }
        }
    });
    trim_to_nothing(run, blocks);
}

inline void blocks_left_live(std::size_t count, phases& run) {
    const scene at;
    const heap blocks = at.new_device_heap();
    make_many(run, "allocate", count, [&] { return blocks.allocate(64).value(); });
    run.time("shut down", [&] { at.device.shutdown().value(); });
}

inline void pending_frees(std::size_t count, phases& run, bool coarse) {
    scene at;
    const heap blocks = coarse ? at.new_heap() : at.new_device_heap();
    at.stall(at.queue);
    run.time("allocate, submit and free", [&] {
        for (std::size_t freed = 0; freed < count; ++freed) {
            void* block = blocks.allocate(64).value();
            use(at.queue, block);
            blocks.deallocate(block).value();
        }
    });
    require(blocks.stats().pending_bytes == count * 64, "every free is pending");
    run.time("finish", [&] { at.open_and_finish(); });
    trim_to_nothing(run, blocks);
}

inline void buffers(std::size_t count, phases& run) {
    const scene at;
    const heap blocks = at.new_heap();
    auto made = make_many(run, "make and write", count,
                          [&] { return blocks.make_buffer_from(std::array{7, 8}).value(); });
    submit_naming_all(run, at.queue, made);
    run.time_each("submit each", made, [&](const auto& buffer) { use(at.queue, buffer); });
    run.time_each("read", made, [](const auto& buffer) {
        require(buffer.host(umem::access::read).value()[1] == 8, "every buffer is intact");
    });
    run.time("drop", [&] {
        made.clear();
        at.device.finish().value();
    });
    trim_to_nothing(run, blocks);
}

using host_row = std::array<int, 16>;

inline void registered_ranges(std::size_t count, phases& run) {
    std::vector<host_row> rows(count, {7});
    const scene at;
    const heap owner = at.new_heap();
    run.time_each("register", rows,
                  [&](host_row& row) { owner.register_range(row.data(), sizeof row).value(); });
    run.time_each("submit and finish each", rows, [&](host_row& row) {
        use(at.queue, row.data());
        at.queue.finish().value();
    });
    run.time("submit and finish all", [&] {
        use(at.queue, owner);
        at.queue.finish().value();
    });
    run.time_each("unregister", rows, [&](host_row& row) {
        owner.unregister_range(row.data()).value();
        require(row[0] == 7, "every range is intact");
    });
}

inline void map_table_entries(std::size_t count, phases& run) {
    const std::vector<host_row> rows(count);
    const scene at;
    const auto table = umem::make_map_table(at.new_heap()).value();
    const auto enter = [&](const host_row& row) {
        table.enter(at.queue, row.data(), sizeof row, umem::map::alloc).value();
    };
    run.time_each("enter", rows, enter);
    run.time_each("enter again", rows, enter);
    require(table.size() == count, "each range has an entry");
    run.time_each("exit", rows, [&](const host_row& row) {
        table.exit(at.queue, row.data(), sizeof row, umem::map::remove).value();
    });
    run.time("finish", [&] { at.queue.finish().value(); });
    trim_to_nothing(run, table.mirrors());
}

inline void add_memory_benchmarks() {
    add_growth_benchmark("live blocks", 10'000'000, live_blocks);
    add_growth_benchmark("device blocks left live", 10'000'000, blocks_left_live);
    add_growth_benchmark("pending frees of device blocks", 1'000'000,
                         [](std::size_t count, phases& run) { pending_frees(count, run, false); });
    add_growth_benchmark("pending frees of coarse blocks", 2000,
                         [](std::size_t count, phases& run) { pending_frees(count, run, true); });
    add_growth_benchmark("buffers", 20'000, buffers);
    add_growth_benchmark("registered ranges", 20'000, registered_ranges);
    add_growth_benchmark("map-table entries", 1'000'000, map_table_entries);
}

} // namespace bench
