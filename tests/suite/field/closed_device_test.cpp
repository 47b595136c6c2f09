// Handles that outlive their device's use: after a loss, a shutdown or a fork.
#include "helpers.hpp"

#include <sys/wait.h>
#include <unistd.h>

namespace suite::field {
namespace {

/// One of each thing that a program builds on a device, all in use.
struct layers {
    explicit layers(const rig& r) : heap(r.make_heap()), on(r.make_queue()) {
        table.enter(on, mapped.data(), sizeof mapped, map::to).value();
        table.enter(on, mapped.data(), sizeof mapped, map::to).value();
        copier.copy(on, block, source.data(), source.size() * sizeof(int)).value();
    }

    std::array<int, 4> mapped{1, 2, 3, 4};
    numbers source = numbers(16 * kib, 7);
    numbers origin{1};
    coarse_heap heap;
    queue on;
    device_heap storage = umem::make_heap<umem::DeviceOnly>(heap.owner()).value();
    int* block = new_ints(storage, source.size());
    ints buffer = heap.make_buffer_over(origin).value();
    transfers::copier copier = umem::make_copier(heap.owner(), small_ring()).value();
    transfers::map_table table = umem::make_map_table(heap).value();
    event end = on.record().value();
};

void check_every_layer_refuses(layers& in, errc code) {
    int* const mapped = in.mapped.data();
    const device gpu = in.heap.owner();
    int own = 0;
    check_error(in.table.enter(in.on, mapped, sizeof(int), map::to), code);
    check_error(in.table.enter(in.on, &own, 0, map::alloc), code);
    check_error(in.table.exit(in.on, mapped, sizeof(int), map::from), code);
    check_error(in.table.exit(in.on, &own, sizeof own, map::from), code);
    check_error(in.table.update(in.on, &own, sizeof own, map::to), code);
    check_error(in.table.attach(in.on, &mapped), code);
    check_error(in.table.associate(&own, sizeof own, in.block), code);
    check_error(in.table.disassociate(&own), code);
    check_error(umem::make_map_table(in.heap), code);
    check_error(in.copier.copy(in.on, &own, in.block, sizeof own), code);
    check_error(umem::make_copier(gpu), code);
    check_error(in.buffer.host(umem::access::read), code);
    check_error(in.buffer.write_back(), code);
    check_error(in.heap.make_buffer<int>(0), code);
    check_error(in.heap.allocate(0), code);
    check_error(in.heap.reserve(kib), code);
    check_error(in.heap.register_range(&own, sizeof own), code);
    check_error(in.heap.unregister_range(&own), code);
    check_error(in.storage.allocate_on(in.on, 1), code);
    check_error(in.storage.deallocate_on(in.on, in.block), code);
    check_error(in.on.copy(&own, in.block, sizeof own), code);
    check_error(in.on.fill(in.block, 1, 1), code);
    check_error(in.on.migrate(in.block, 1, umem::location::host), code);
    check_error(in.end.status(), code);
    check_error(gpu.finish_using(in.block), code);
    check_error(gpu.prefault(in.block, 1), code);
}

TEST_CASE("After a loss, buffers, copiers and map tables report it too", "[field][strict]") {
    const rig r;
    layers in(r);
    strict::lose_device();
    check_error(r.main.finish(), errc::device_lost);
    check_every_layer_refuses(in, errc::device_lost);
}

TEST_CASE("After shutdown, every handle refuses its calls and a new device works", "[field]") {
    const rig r;
    std::optional<layers> in(r);
    r.gpu.shutdown().value();
    check_every_layer_refuses(*in, errc::closed);

    // The driver may now give the same addresses again, and the old handles must leave them alone.
    const rig next;
    int* value = new_int(next.heap, 1);
    add(next.main, value, 10).value();
    in.reset();
    next.main.finish().value();
    CHECK(*value == 11);
}

TEST_CASE("After abandon no copier or map table calls the driver", "[field][leaks]") {
    rig r;
    r.audit.leaks_expected = true;
    std::optional<layers> in(r);
    r.gpu.abandon();
    const std::size_t calls = strict::counts().calls;
    check_every_layer_refuses(*in, errc::closed);
    in.reset();
    CHECK(strict::counts().calls == calls);
}

TEST_CASE("A child of fork abandons the device and drops what it inherited", "[field]") {
    rig r;
    std::optional<layers> in(r);
    r.gpu.finish().value();
    const pid_t child = fork();
    REQUIRE(child != -1);
    if (child == 0) {
        alarm(20); // Turns a hang into a failure.
        r.gpu.abandon();
        in.reset();
        buffers::drop(r.heap);
        buffers::drop(r.main);
        buffers::drop(r.gpu);
        _exit(0);
    }
    int ending = -1;
    REQUIRE(waitpid(child, &ending, 0) == child);
    CHECK(ending == 0);

    numbers copy(in->source.size());
    in->copier.copy(in->on, copy.data(), in->block, copy.size() * sizeof(int)).value();
    CHECK((copy == in->source));
}

} // namespace
} // namespace suite::field
