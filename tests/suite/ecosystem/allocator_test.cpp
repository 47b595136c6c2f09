// Standard containers in a heap, through the allocator and the memory resource.
#include "helpers.hpp"

#include <forward_list>
#include <map>
#include <memory>
#include <numeric>

namespace suite::ecosystem {
namespace {

static_assert(std::is_nothrow_move_constructible_v<vector<int>> &&
              std::is_nothrow_move_assignable_v<vector<int>>);

TEST_CASE("A kernel updates a vector that has grown, on every policy") {
    const policy_rig r(reached_by::host_and_kernels);
    vector<int> values(r.heap);
    for (int next = 0; next < 1000; ++next) {
        values.push_back(next);
    }
    REQUIRE(lies_in(r.heap, values.data()));
    const auto add_one = [&] { return launch_add(r.main, values.data(), 1, values.size()); };
    r.main.submit({umem::read_write(values)}, add_one).value();
    r.main.finish().value();
    CHECK(std::accumulate(values.begin(), values.end(), 0) == 1000 * 1001 / 2);
}

TEST_CASE("A kernel walks a node container, which a use list names whole") {
    const rig r;
    const coarse_heap named = r.make_heap({.named_only = true});
    constexpr std::int64_t nodes = 5000;
    std::forward_list<std::int64_t, allocator<std::int64_t>> list(named);
    for (std::int64_t value = 1; value <= nodes; ++value) {
        list.push_front(value);
    }
    REQUIRE(named.stats().slabs > 1);
    // In libstdc++ and libc++ a node is a pointer and then its value, as the kernel's is.
    auto* first = static_cast<std::int64_t*>(r.gpu.find(&list.front())->base);
    REQUIRE(first + 1 == &list.front());
    const auto sum = umem::make_unique<std::int64_t>(r.heap).value();

    const auto walk = [&](umem::indirect_pointers declared) {
        return launch_kernel(r.main, "walk", 1, declared, first, sum.get());
    };
    r.main.submit({umem::read_write(list), umem::write(sum)}, walk).value();
    r.main.finish().value();
    CHECK(*sum == nodes * (nodes + 1) / 2);
    CHECK(std::accumulate(list.begin(), list.end(), std::int64_t{0}) == nodes * (nodes + 1));
}

TEST_CASE("A use list names the block of a vector, a span or a shared pointer") {
    const rig r;
    const vector<int> values(4, 0, r.heap);
    const auto shared = std::allocate_shared<int>(allocator<int>(r.heap), 1);
    CHECK(umem::read(values).pointer() == values.data());
    CHECK(umem::read(std::span(values).subspan(1)).pointer() == &values[1]);
    CHECK(umem::read(shared).pointer() == shared.get());
    CHECK(r.main.submit({umem::read(vector<int>(r.heap)), umem::read(unique_ptr<int>())}, no_work));
    static_assert(!umem::usable<umem::host_view<int, backend>> &&
                  !umem::usable<std::map<int, int>>);
}

TEST_CASE("A container keeps its heap alive, and lets go of it") {
    const rig r;
    std::optional<vector<int>> values(std::in_place, 4, 7, r.make_heap());
    values->resize(100'000, 7);
    add(r.main, values->data(), 1).value();
    r.gpu.finish().value();
    CHECK(values->front() == 8);
    const void* never_freed = values->get_allocator().allocate(1);
    values.reset();
    r.gpu.finish().value();
    CHECK_FALSE(r.gpu.find(never_freed));
}

TEST_CASE("A heap follows a container's move, swap and copy, but not an assigned copy") {
    const rig r;
    const coarse_heap other = r.make_heap();
    CHECK(allocator<int>(r.heap) == allocator<char>(allocator<long>(r.heap)));
    CHECK(allocator<int>(r.heap) != allocator<int>(other));

    vector<int> first(3, 1, r.heap);
    vector<int> second(5, 2, other);
    CHECK(lies_in(other, vector<int>(second).data()));
    first = second;
    CHECK(lies_in(r.heap, first.data()));
    first.swap(second);
    CHECK(first.get_allocator().heap() == other);
    const int* block = first.data();
    second = std::move(first);
    CHECK(second.data() == block);
    CHECK(r.heap.stats().live_bytes == 0);
    first.assign(1, 3); // NOLINT(bugprone-use-after-move): it must still have a heap
    CHECK(lies_in(other, first.data()));
}

TEST_CASE("An allocator handles no objects, too many, and over-aligned ones") {
    const rig r;
    const allocator<page_aligned> pages(r.heap);
    CHECK(pages.allocate(0) == nullptr);
    pages.deallocate(nullptr, 0);
    for (const std::size_t count : {1U, 1U, 3U}) {
        CHECK(is_aligned(pages.allocate(count), alignof(page_aligned)));
    }
    CHECK(is_aligned(allocator<char>(r.heap).allocate(130), 128));
    for (const std::size_t count : {SIZE_MAX / 4096, SIZE_MAX / 4096 + 2, SIZE_MAX}) {
        check_error(error_thrown<umem::bad_alloc>([&] { std::ignore = pages.allocate(count); }),
                    errc::too_large);
    }
}

TEST_CASE("A full heap throws bad_alloc, and leaves the container as it was") {
    const rig r;
    vector<int> values(10, 7, r.make_heap({.max_bytes = mib}));
    CHECK_THROWS_AS(values.resize(mib), std::bad_alloc);
    check_error(error_thrown<umem::bad_alloc>([&] { values.resize(mib); }), errc::out_of_memory,
                "limit");
    CHECK(values == vector<int>(10, 7, r.heap));

    // The vector is destroyed after this too.
    r.gpu.shutdown().value();
    check_error(
        error_thrown<umem::exception>([&] { std::ignore = values.get_allocator().allocate(1); }),
        errc::closed);
}

TEST_CASE("A heap that the host cannot touch is refused") {
    const rig r;
    const some_heap unreachable = r.make_device_heap();
    check_error(error_thrown<umem::exception>([&] { vector<int>{unreachable}; }), errc::unsupported,
                "allocator: the host cannot touch this heap");
    check_error(error_thrown<umem::exception>([&] { memory_resource{unreachable}; }),
                errc::unsupported, "memory_resource: the host cannot touch this heap");
    check_error(umem::make_unique<int>(unreachable), errc::unsupported, "device-only");
    CHECK(unreachable.stats().reserved_bytes == 0);
}

TEST_CASE("A memory resource holds nested containers, and a kernel updates one") {
    const rig r;
    memory_resource resource(r.make_heap());
    {
        std::pmr::map<int, std::pmr::vector<int>> rows(&resource);
        std::pmr::vector<int>& row = rows[3];
        row.assign(50, 1);
        CHECK(lies_in(resource.heap(), &row));
        int* values = row.data();
        r.main.submit({umem::read_write(row)}, [&] { return launch_add(r.main, values, 4, 50); })
            .value();
        r.main.finish().value();
        CHECK(std::accumulate(row.begin(), row.end(), 0) == 250);
    }
    CHECK(resource.heap().stats().live_bytes == 0);
}

TEST_CASE("A memory resource handles no bytes, too many, and any alignment") {
    const rig r;
    memory_resource resource(r.heap);
    CHECK(resource == resource);
    CHECK(resource != *std::pmr::new_delete_resource());
    for (const std::size_t alignment : {1U, 16U, 8192U}) {
        void* block = resource.allocate(0, alignment);
        CHECK((lies_in(r.heap, block) && is_aligned(block, alignment)));
        resource.deallocate(block, 0, alignment);
    }
    CHECK_THROWS_AS(resource.allocate(SIZE_MAX / 2), std::bad_alloc);
    CHECK(r.heap.stats().live_bytes == 0);
}

} // namespace
} // namespace suite::ecosystem
