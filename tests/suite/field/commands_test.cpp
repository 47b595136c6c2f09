// Commands at the edges of their arguments.
#include "helpers.hpp"

namespace suite::field {
namespace {

TEST_CASE("An empty command keeps its place in the queue's order", "[field]") {
    const policy_rig r(reached_by::kernels, either_order());
    const queue follower = r.make_queue();
    int* value = new_ints(r.heap);
    r.main.fill(value, 1, 1).value();
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 10).value();
    r.main.copy(nullptr, nullptr, 0).value();
    r.main.fill(value, 5, 0).value();
    const event end = r.main.record().value();
    CHECK(end.status_without_remap().value() == umem::event_status::pending);
    follower.wait_for(end).value();
    add(follower, value, 100).value();
    held.open();
    CHECK(read_back(follower, value) == 111);
}

TEST_CASE("A fill keeps all of its pattern, as it was at the call", "[field]") {
    const policy_rig r(reached_by::commands);
    using wide = std::array<int, 4>;
    constexpr std::size_t count = 5;
    void* block = r.heap.allocate(count * sizeof(wide)).value();
    // One repeats a single int, so that a driver's short pattern could stand for it.
    const wide pattern = GENERATE(wide{7, 7, 7, 7}, wide{7, 7, 7, 8});
    wide passed = pattern;
    watched_gate held(r);
    stall(r.main, held);
    copy_then_open(held, [&] {
        r.main.fill(block, passed, count).value();
        passed = {};
    });
    std::vector<wide> seen(count);
    r.main.copy_and_finish(seen.data(), block, count * sizeof(wide)).value();
    CHECK(seen == std::vector(count, pattern));
}

TEST_CASE("A buffer that a list names in two modes gets the stronger of each", "[field]") {
    const policy_rig r(reached_by::kernels);
    const ints values = new_buffer(r.heap, {1});
    std::array uses{umem::read(values), umem::discard(values)};
    for (const int expected : {11, 121}) {
        r.main.submit(uses, [&] { return launch_add(r.main, values.device_data(), 10); }).value();
        const auto view = values.host(umem::access::read_write).value();
        CHECK(view.front() == expected);
        view.front() += 100;
        std::swap(uses[0], uses[1]);
    }
}

TEST_CASE("A 2D copy may end at its allocation's last byte, short of a whole pitch", "[field]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    constexpr std::size_t pitch = 16 * mib;
    std::byte* block = new_block(heap, 2 * pitch);
    REQUIRE(heap.stats().reserved_bytes == 2 * pitch);
    std::byte* last_column = block + pitch - sizeof(int);
    const std::array sent{1, 2};
    std::array<int, 2> seen{};
    r.main.copy({last_column, pitch}, {sent.data()}, {sizeof(int), 2}).value();
    r.main.copy({seen.data()}, {last_column, pitch}, {sizeof(int), 2}).value();
    r.main.finish().value();
    CHECK(seen == sent);
}

TEST_CASE("Offsets past 4 GiB reach their own bytes of a block", "[field]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    constexpr std::size_t bytes = (4 * gib) + mib;
    const umem::result<void*> made = heap.allocate(bytes);
    if (!made) {
        return skip(made.error().message());
    }
    auto* block = static_cast<std::byte*>(made.value());
    CHECK(r.gpu.find(block + bytes - 1).value().base == block);
    CHECK(heap.stats().live_bytes >= bytes);
    for (const int row : {0, 1, 2}) {
        r.main.fill(block + (static_cast<std::size_t>(row) * 2 * gib), row + 1, 1).value();
    }
    std::array<int, 3> seen{};
    r.main.copy({seen.data()}, {block, 2 * gib}, {sizeof(int), 3}).value();
    r.main.finish().value();
    CHECK(seen == std::array{1, 2, 3});
    check_error(heap.deallocate(block + (4 * gib)), errc::invalid_free);
    check_error(r.main.fill(block + (4 * gib), std::byte{}, 4 * gib), errc::invalid_argument);
}

TEST_CASE("A pitch past 2 or 4 GiB is not cut to 32 bits", "[field]") {
    const std::size_t pitch = GENERATE(2 * gib, 4 * gib) + 64;
    CAPTURE(pitch);
    const fresh_pages far_apart(pitch + mib);
    const rig r;
    const device_heap heap = r.make_device_heap();
    int* rows = new_ints(heap, 2);
    *far_apart.at(0) = 1;
    *far_apart.at(pitch) = 2;
    const umem::extent size{sizeof(int), 2};
    r.main.copy({rows}, {far_apart.at(0), pitch}, size).value();
    add(r.main, rows, 10, 2).value();
    r.main.copy({far_apart.at(0), pitch}, {rows}, size).value();
    r.main.finish().value();
    CHECK(*far_apart.at(0) == 11);
    CHECK(*far_apart.at(pitch) == 12);
    CHECK(*far_apart.at(64) == 0);
}

} // namespace
} // namespace suite::field
