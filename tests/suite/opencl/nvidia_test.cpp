// Where NVIDIA's driver departs from the specification. The cases that need no control of the layer
// run on every device.
#include "../field/helpers.hpp"

#include <drivers/strict_opencl/control.hpp>
#include <umem/detail/release/resize_driver.hpp>

namespace suite::ordering {
namespace {

/// Declare it before the rig.
struct like_nvidia {
    like_nvidia() {
        the_session();
        strict::pose_as_nvidia(true);
        strict::read_sources_early(true);
        strict::set_schedule(strict::schedule::late);
    }
};

/// A number goes from `first` through ordinary memory to `last`.
struct relay {
    explicit relay(bool crosses_queues) : second(crosses_queues ? r.make_queue() : r.main) {}

    void download(int value) {
        r.main.fill(first, value, 1).value();
        r.main.copy(&between, first, sizeof(int)).value();
    }

    [[nodiscard]] umem::result<void> upload() const {
        return second.copy(last, &between, sizeof(int));
    }

    like_nvidia driver;
    int between = 0;
    rig r{either_order()};
    queue second;
    device_heap heap = r.make_device_heap();
    int* first = new_ints(heap);
    int* last = new_ints(heap);
};

TEST_CASE("A copy from ordinary memory comes after the copy that wrote it") {
    const bool crosses_queues = GENERATE(false, true);
    relay path(crosses_queues);
    for (int round = 1; round <= 50; ++round) {
        path.download(round);
        if (crosses_queues) {
            path.second.wait_for(path.r.main.record().value()).value();
        }
        path.upload().value();
        REQUIRE(read_back(path.second, path.last) == round);
    }
}

TEST_CASE("A callable or a host task may copy on what an earlier copy brought to the host") {
    const bool in_task = GENERATE(false, true);
    relay path(GENERATE(false, true));
    path.download(7);
    umem::result<void> copied;
    if (in_task) {
        path.r.main.host_task({}, [&] { copied = path.upload(); }).value();
    } else {
        const auto upload = [&] {
            copied = path.upload();
            return success;
        };
        path.second.wait_for(path.r.main.record().value()).value();
        path.second.submit({}, upload).value();
    }
    path.r.main.finish().value();
    copied.value();
    CHECK(read_back(path.second, path.last) == 7);
}

TEST_CASE("Only a copy that a pending one writes to is held behind a task", "[strict]") {
    const like_nvidia driver;
    const rig r;
    int* block = new_ints(r.heap);
    std::array<int, 2> own{};
    const std::size_t before = strict::calls("clCreateUserEvent");
    r.main.copy(own.data(), block, sizeof(int)).value();
    r.main.copy(block, &own[1], sizeof(int)).value();
    r.main.finish().value();
    r.main.copy_and_finish(block, own.data(), sizeof(int)).value();
    CHECK(strict::calls("clCreateUserEvent") == before);
}

TEST_CASE("Fills and hints avoid the calls that leak", "[strict]") {
    const like_nvidia driver;
    const rig r{either_order()};
    int* block = static_cast<int*>(r.heap.allocate(4 * sizeof(int)).value());
    std::fill_n(block, 4, 1);
    const auto leaking_calls = [] {
        return strict::calls("clEnqueueSVMMemFill") + strict::calls("clEnqueueSVMMigrateMem");
    };
    const std::size_t before = leaking_calls();
    r.main.fill(block + 1, 7, 2).value();
    r.main.migrate(block, 4 * sizeof(int), umem::location::device).value();
    r.main.finish().value();
    CHECK(std::vector(block, block + 4) == std::vector{1, 7, 7, 1});
    CHECK(leaking_calls() == before);
}

TEST_CASE("A 2D copy goes row by row only if it reaches past 4 GiB", "[strict]") {
    const std::size_t pitch = GENERATE(1U, 2U, 4U) * field::gib + 64;
    CAPTURE(pitch);
    const like_nvidia driver;
    const field::fresh_pages far_apart(pitch + mib);
    const rig r{either_order()};
    int* rows = new_ints(r.heap, 2);
    *far_apart.at(0) = 1;
    *far_apart.at(pitch) = 2;
    const std::size_t before = strict::calls("clEnqueueWriteBufferRect");
    r.main.copy({rows}, {far_apart.at(0), pitch}, {sizeof(int), 2}).value();
    r.main.finish().value();
    CHECK(std::vector(rows, rows + 2) == std::vector{1, 2});
    CHECK(strict::calls("clEnqueueWriteBufferRect") - before == (pitch < 2 * field::gib ? 1 : 0));
}

TEST_CASE("A range that is taken again on its way to the host keeps what kernels wrote",
          "[strict]") {
    const like_nvidia driver;
    const rig r;
    int own = 1;
    auto* mirror = static_cast<int*>(r.heap.register_range(&own, sizeof own).value());
    add(r.main, mirror, 10).value();
    const event end = r.main.record().value();
    end.wait_without_remap().value();
    REQUIRE(end.status().value() == event_status::pending); // The copy back has begun.
    add(r.main, mirror, 100).value();
    r.heap.unregister_range(&own).value();
    CHECK(own == 111);
}

TEST_CASE("Nothing hands the driver a pointer while it allocates or frees", "[strict]") {
    const bool frees = GENERATE(false, true);
    strict::pose_as_nvidia((the_session(), true));
    const rig r;
    const coarse_heap other = r.make_heap({.named_only = true});
    int* value = new_int(r.heap, 1);
    other.deallocate(new_ints(other)).value();

    const char* call = frees ? "clSVMFree" : "clSVMAlloc";
    const std::size_t before = strict::calls(call);
    strict::hold_allocations(true);
    auto resizing = elsewhere([&] { frees ? other.trim().value() : void(new_ints(other, mib)); });
    while (strict::calls(call) == before) {
        std::this_thread::yield();
    }
    auto submitting = elsewhere([&] { return add(r.main, value, 10); });
    CHECK(is_blocked(submitting));
    strict::hold_allocations(false);
    resizing.get();
    submitting.get().value();
    r.main.finish().value();
    CHECK(*value == 11);
}

TEST_CASE("An allocation waits for another thread's callable, but not for ever", "[strict]") {
    strict::pose_as_nvidia((the_session(), true));
    const rig r;
    std::chrono::steady_clock::duration waited{};
    const auto allocates_elsewhere = [&] {
        const auto start = std::chrono::steady_clock::now();
        elsewhere([&] { new_ints(r.heap); }).get();
        waited = std::chrono::steady_clock::now() - start;
        return success;
    };
    r.main.submit({}, allocates_elsewhere).value();
    CHECK(waited >= umem::detail::patience_with_callables);
}

} // namespace
} // namespace suite::ordering
