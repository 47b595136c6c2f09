// Region copies that Intel's driver would get wrong. The strict driver reports each as a breach.
#include "machine.hpp"

namespace suite::level_zero_cases {
namespace {

constexpr std::uint32_t copy_only_group = 1;

TEST_CASE("Level Zero: a column of ordinary memory is copied whole", "[level-zero][strict]") {
    machine m({.api_minor_version = GENERATE(3U, 4U)});
    const queue on = m.make_queue(stream_sort::immediate, copy_only_group);
    const auto heap = m.make_heap<umem::DeviceOnly>();
    int* packed = new_ints(heap, 4) + 1;
    const std::array grid{1, 0, 2, 0, 3, 0};
    std::array<int, 6> back{};
    const umem::extent column{.row_bytes = sizeof(int), .rows = 3};
    on.copy({packed}, {grid.data(), 2 * sizeof(int)}, column).value();
    on.copy({back.data(), 2 * sizeof(int)}, {packed}, column).value();
    on.finish().value();
    CHECK(back == grid);
}

TEST_CASE("Level Zero: rows between two allocations are one command", "[level-zero][strict]") {
    machine m("discrete");
    const queue on = m.make_queue();
    const auto far = m.make_heap<umem::DeviceOnly>();
    const auto near = m.make_heap<umem::PinnedHost>();
    CHECK(calls_during("zeCommandListAppendMemoryCopyRegion", [&] {
              on.copy({new_ints(far, 64), 16}, {new_ints(near, 64), 8}, {.row_bytes = 4, .rows = 8})
                  .value();
          }) == 1);
}

TEST_CASE("Level Zero: a copy engine gets no region past 4 GiB of an allocation",
          "[level-zero][strict]") {
    constexpr std::size_t line = std::size_t{4} << 30;
    constexpr std::size_t rows = 4;
    machine m("discrete");
    const queue on = m.make_queue(stream_sort::immediate, copy_only_group);
    const auto heap = m.make_heap<umem::DeviceOnly>();
    int* at_line = new_ints(heap, (line + mib) / sizeof(int)) + (line / sizeof(int));
    int* first = at_line + GENERATE(-6, 2);
    const std::array<int, rows> values{1, 2, 3, 4};
    on.copy({first, 2 * sizeof(int)}, {values.data()}, {.row_bytes = sizeof(int), .rows = rows})
        .value();
    for (std::size_t row = 0; row < rows; ++row) {
        CHECK(read_back(on, first + (2 * row)) == values[row]);
    }
}

TEST_CASE("Level Zero: before API 1.4 neighbouring mirrors get their own bytes",
          "[level-zero][strict]") {
    machine m({.api_minor_version = 3});
    const queue on = m.make_queue();
    const auto heap = m.make_heap();
    std::array values{1, 2};
    for (int& value : values) {
        add(on, static_cast<int*>(heap.register_range(&value, sizeof value).value()), 10).value();
    }
    on.finish().value();
    CHECK(values == std::array{11, 12});
}

TEST_CASE("Level Zero: umem's own lists are in groups that copy", "[level-zero]") {
    constexpr unsigned computes = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    constexpr unsigned copies = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    const auto chosen = [](std::initializer_list<unsigned> offered) {
        std::vector<ze_command_queue_group_properties_t> groups;
        for (const unsigned flags : offered) {
            groups.emplace_back().flags = flags;
        }
        return std::array{umem::detail::ze_group_for(umem::own_queue_role::prompt, groups),
                          umem::detail::ze_group_for(umem::own_queue_role::waiting, groups)};
    };
    CHECK(chosen({computes | copies, copies, copies}) == std::array{1U, 0U});
    CHECK(chosen({computes, copies}) == std::array{1U, 1U});
    CHECK(chosen({computes, computes | copies}) == std::array{1U, 1U});
}

} // namespace
} // namespace suite::level_zero_cases
