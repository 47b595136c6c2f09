// The owning pointer.
#include "helpers.hpp"

#include <numeric>
#include <stdexcept>

namespace suite::ecosystem {
namespace {

struct link {
    unique_ptr<link> next;
    std::int64_t value = 0;
};

/// Writes down its value when it is destroyed. The one that is made `throws_at`th throws.
struct witness {
    witness() : value(++made) {
        if (value == throws_at) {
            throw std::runtime_error("from a constructor");
        }
    }
    witness(const witness&) = delete;
    witness& operator=(const witness&) = delete;
    ~witness() { destroyed.push_back(value); }

    static void start(int failing = 0) {
        made = 0;
        throws_at = failing;
        destroyed.clear();
    }

    static inline int made = 0;
    static inline int throws_at = 0;
    static inline std::vector<int> destroyed;

    int value;
};

TEST_CASE("make_unique forwards its arguments, and the pointer moves and frees") {
    const rig r;
    auto last = umem::make_unique<link>(r.heap, nullptr, 2).value();
    auto first = umem::make_unique<link>(r.heap, std::move(last), 1).value();
    CHECK((lies_in(r.heap, first.get()) && first->next->value == 2));
    CHECK(*reinterpret_cast<link**>(first.get()) == first->next.get()); // As a kernel reads it.
    first = std::move(first->next);
    CHECK((*first).value == 2);

    unique_ptr<const link> fixed = std::move(first);
    CHECK(first == nullptr); // NOLINT(bugprone-use-after-move)
    fixed.reset();
    CHECK(r.heap.stats().live_bytes == 0);

    auto page = umem::make_unique_for_overwrite<page_aligned>(r.heap).value();
    page_aligned* released = page.release();
    CHECK((!page && is_aligned(released, alignof(page_aligned))));
    CHECK(r.heap.deallocate(released));
}

TEST_CASE("An owned array starts as zeroes, keeps its heap, and a kernel updates it") {
    const rig r;
    const auto values = [&] {
        const coarse_heap heap = r.make_heap();
        std::ranges::fill(umem::make_unique_for_overwrite<int[]>(heap, 100).value(), -1);
        return umem::make_unique<int[]>(heap, 100).value();
    }();
    values[99] = 1;
    r.main
        .submit({umem::read_write(values)},
                [&] { return launch_add(r.main, values.get(), 2, values.size()); })
        .value();
    r.main.finish().value();
    CHECK(std::accumulate(values.begin(), values.end(), 0) == 201);

    CHECK(umem::make_unique<witness[]>(r.heap, 0).value() == nullptr);
    check_error(umem::make_unique<int[]>(r.heap, SIZE_MAX / 4 + 2), errc::too_large, "make_unique");
}

TEST_CASE("A constructor that throws leaks nothing, and an array is destroyed last first") {
    const rig r;
    witness::start(1);
    CHECK_THROWS_AS(umem::make_unique<witness>(r.heap), std::runtime_error);
    CHECK(witness::destroyed.empty());
    witness::start(3);
    CHECK_THROWS_AS(umem::make_unique<witness[]>(r.heap, 5), std::runtime_error);
    CHECK(witness::destroyed.size() == 2);
    witness::start();
    umem::make_unique_for_overwrite<witness[]>(r.heap, 3).value();
    CHECK(witness::destroyed == std::vector{3, 2, 1});
    CHECK(r.heap.stats().live_bytes == 0);
}

TEST_CASE("A pointer to a second base destroys and frees the whole object") {
    struct left {
        virtual ~left() = default;
    };
    struct right {
        virtual ~right() = default;
    };
    struct both : left, right {
        witness member;
    };
    const rig r;
    witness::start();
    unique_ptr<right> base = umem::make_unique<both>(r.heap).value();
    REQUIRE(r.gpu.find(base.get())->base != base.get());
    base.reset();
    CHECK(witness::destroyed.size() == 1);
    CHECK(r.heap.stats().live_bytes == 0);
    static_assert(!std::is_convertible_v<unique_ptr<both[]>, unique_ptr<right[]>>);
}

TEST_CASE("A destructor waits for the work on its object, and sees what that wrote") {
    const rig r;
    witness::start();
    auto owned = umem::make_unique<witness>(r.heap).value();
    add(r.main, &owned->value, 10).value();
    owned.reset();
    CHECK(witness::destroyed == std::vector{11});
}

TEST_CASE("A destructor's wait leaves a queue's failure to the program") {
    const rig r;
    witness::start();
    auto owned = umem::make_unique<witness>(r.heap).value();
    r.main.host_task([] { throw std::runtime_error("from a task"); }).value();
    owned.reset();
    CHECK(witness::destroyed.size() == 1);
    check_error(r.main.finish(), errc::work_failed, "from a task");
}

TEST_CASE("Dropping a trivial object, or a vector of them, waits for nothing") {
    const rig r;
    gate held = r.make_gate();
    auto owned = umem::make_unique<int>(r.heap, 1).value();
    std::optional<vector<int>> values(std::in_place, 9, 1, r.heap);
    stall(r.main, held);
    add(r.main, owned.get(), 1).value();
    const std::size_t calls = strict::counts().calls;
    owned.reset();
    values.reset();
    CHECK(strict::counts().calls == calls);
    held.open();
}

TEST_CASE("A host task may drop an object, and after a shutdown no destructor runs") {
    const rig r;
    witness::start();
    auto first = umem::make_unique<witness>(r.heap).value();
    auto second = umem::make_unique<witness>(r.heap).value();
    r.main.host_task([&] { first.reset(); }).value();
    r.gpu.finish().value();
    r.gpu.shutdown().value();
    second.reset();
    CHECK(witness::destroyed == std::vector{1});
}

} // namespace
} // namespace suite::ecosystem
