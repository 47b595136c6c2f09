// umem under -fno-exceptions -fno-rtti.
#include "no_exceptions.hpp"
#include "../platform/facts.hpp"

#include <umem/allocator.hpp>
#include <umem/any_heap.hpp>
#include <umem/block_tracker.hpp>
#include <umem/copier.hpp>
#include <umem/environment.hpp>
#include <umem/map_table.hpp>
#include <umem/memory_resource.hpp>
#include <umem/trace.hpp>
#include <umem/unique_ptr.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#if defined(__cpp_exceptions) || defined(__cpp_rtti)
#error "Build this file with -fno-exceptions -fno-rtti."
#endif

// So that a member which is added later is compiled too.
template class umem::allocator<int, suite::backend>;
template class umem::any_heap<suite::backend>;
template class umem::basic_heap<suite::backend>;
template class umem::buffer<int, suite::backend>;
template class umem::captured_memory<suite::backend>;
template class umem::copier<suite::backend>;
template class umem::device<suite::backend>;
template class umem::event<suite::backend>;
template class umem::host_view<int, suite::backend>;
template class umem::map_table<suite::backend>;
template class umem::queue<suite::backend>;
template class umem::sync_guard<suite::backend>;
template class umem::unique_ptr<int[], suite::backend>;

namespace suite::programs {
namespace {

void expect(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::_Exit(EXIT_FAILURE);
    }
}

int* new_block(const umem::basic_heap<backend>& heap, std::size_t count = 1) {
    return static_cast<int*>(heap.allocate(count * sizeof(int)).value());
}

int value_at(const queue& on, const void* pointer) {
    int value = 0;
    on.copy_and_finish(&value, pointer, sizeof value).value();
    return value;
}

void use_blocks(const runtime& r) {
    r.heap.reserve(4096).value();
    int* values = new_block(r.heap, 2);
    values[0] = 1;
    {
        const umem::sync_guard guard{r.queue};
        r.queue.copy(values + 1, values, sizeof(int)).value();
        r.queue.host_task([values] { values[1] += 10; }).value();
        r.queue.migrate(values, sizeof(int), umem::location::device).value();
        r.queue.advise(values, sizeof(int), facts::some_advice).value();
        r.queue.copy({values}, {values + 1}, {.row_bytes = sizeof(int)}).value();
    }
    expect(values[0] == 11, "the host and the device see each other's stores");
    expect(r.gpu.find(values + 1)->heap == r.heap.id(), "a block is found");
    r.heap.deallocate(values).value();
    expect(r.heap.deallocate(values).error().code() == umem::errc::invalid_free,
           "errors are returned");

    void* ordered = r.heap.allocate_on(r.queue, sizeof(int)).value();
    r.heap.deallocate_on(r.queue, ordered).value();
    r.gpu.finish().value();
    r.heap.trim().value();
    expect(r.heap.stats().reserved_bytes == 0, "a trim returns everything");
}

void use_waits(const runtime& r) {
    int* value = new_block(r.heap);
    int calls = 0;
    const auto count_call = [&](auto... /*declared*/) {
        ++calls;
        return success;
    };
    r.queue.submit(count_call).value();
    r.queue
        .submit({umem::read(value)}, [&](umem::indirect_pointers all) { return count_call(all); })
        .value();
    expect(calls == 2, "callables run");

    r.queue.fill(value, 1, 1).value();
    const event filled = r.queue.record().value();
    r.queue.wait_for(filled).value();
    filled.wait_without_remap().value();
    expect(filled.status_without_remap().value() == umem::event_status::done, "the work has ended");
    filled.wait().value();
    expect(filled.status().value() == umem::event_status::done && *value == 1, "an event waits");

    r.queue.fill(value, 2, 1).value();
    r.queue.finish_without_remap().value();
    r.queue.already_waited().value();
    expect(*value == 2, "a wait of the caller's gives the memory back");

    r.queue.fill(value, 3, 1).value();
    r.gpu.finish_using(value).value();
    expect(*value == 3, "a wait for one block gives it back");

    umem::sync_guard guard{r.gpu};
    r.queue.fill(value, 4, 1).value();
    guard.finish().value();
    expect(*value == 4, "a guard over the device gives the memory back");
}

template <template <class> class Policy>
void use_policy(const runtime& r) {
    const auto made = umem::make_heap<Policy>(r.gpu);
    if (!made) {
        return expect(made.error().code() == umem::errc::unsupported, "a refusal says why");
    }
    int* value = new_block(made.value());
    r.queue.fill(value, 5, 1).value();
    expect(value_at(r.queue, value) == 5, "each policy's memory keeps a store");
}

void use_policies(const runtime& r) {
    use_policy<umem::FineGrain>(r);
    use_policy<umem::CoarseGrainMapped>(r);
    use_policy<umem::USM>(r);
    use_policy<umem::PinnedHost>(r);
    use_policy<umem::AutoZeroCopy>(r);
    use_policy<umem::DeviceOnly>(r);

    const std::vector<umem::wish> wishes =
        umem::with_environment({{umem::policy_id::fine_grain}, {umem::policy_id::auto_zero_copy}})
            .value();
    const auto chosen = umem::choose_heap(r.gpu, wishes).value();
    expect(chosen.owner() == r.gpu && !chosen.reason().empty(), "a wish is met");
    expect(!r.gpu.policies().empty(), "the policies are reported");
}

void use_protected_pages(const runtime& r) {
    for (const umem::heap_options& options :
         {umem::heap_options{.remap = umem::remap::on_touch}, {.checked = true}}) {
        const auto made = coarse_heap::make(r.gpu, options);
        if (!made) {
            expect(made.error().code() == umem::errc::unsupported, "a refusal says why");
            continue;
        }
        int* values = new_block(made.value(), 2);
        r.queue.fill(values, 6, 2).value();
        r.queue.finish().value();
        expect(values[0] == 6, "a touch finds the device's store");
        r.gpu.prefault(values, 2 * sizeof(int)).value();
    }
}

void use_buffers(const runtime& r) {
    std::array values{1, 2};
    const auto copied = r.heap.make_buffer_from(values).value();
    const auto borrowed = r.heap.make_buffer_over(values).value();
    borrowed.host(umem::access::write, {.first = 1}).value()[0] = 7;
    r.queue.submit({umem::read_write(copied), umem::write(borrowed)}, [] { return success; })
        .value();
    expect(copied.host(umem::access::read).value()[1] == 2, "a buffer comes back from the device");
    borrowed.write_back().value();
    expect(values == std::array{1, 7}, "a buffer writes back");
}

void use_own_memory(const runtime& r) {
    int own = 0;
    void* on_device = r.heap.register_range(&own, sizeof own).value();
    expect(r.gpu.find_registered(&own).has_value(), "a range is found");
    r.queue.fill(on_device, 8, 1).value();
    r.heap.unregister_range(&own).value();
    expect(own == 8, "a range comes back");
}

void use_copier(const runtime& r) {
    const auto copier =
        umem::make_copier(r.gpu, {.threads = 2, .piece_bytes = 4096, .min_staged_bytes = 0})
            .value();
    const auto heap = umem::make_heap<umem::DeviceOnly>(r.gpu).value();
    std::vector<int> sent(8192);
    std::vector<int> received(sent.size());
    std::iota(sent.begin(), sent.end(), 1);
    int* block = new_block(heap, sent.size());
    const std::size_t bytes = sent.size() * sizeof(int);
    copier.copy(r.queue, block, sent.data(), bytes).value();
    copier.copy(r.queue, {received.data()}, {block}, {.row_bytes = bytes}).value();
    expect(received == sent, "a staged copy arrives");
}

void use_map_table(const runtime& r) {
    const auto heap =
        umem::make_heap<umem::AutoZeroCopy>(r.gpu, {.zero_copy = umem::zero_copy_mode::forbid});
    const auto table = umem::make_map_table(heap.value()).value();
    int value = 9;
    int* const pointer = &value;
    void* mirror = table.enter(r.queue, &value, sizeof value, umem::map::to).value();
    expect(value_at(r.queue, mirror) == 9, "an entry is copied in");
    table.enter(r.queue, static_cast<const void*>(&pointer), sizeof pointer, umem::map::to).value();
    table.attach(r.queue, &pointer).value();
    value = 10;
    table.update(r.queue, &value, sizeof value, umem::map::to).value();
    value = 0;
    table.exit(r.queue, &value, sizeof value, umem::map::from).value();
    expect(value == 10, "an entry is copied back");

    int* storage = new_block(table.mirrors());
    table.associate(&value, sizeof value, storage).value();
    expect(table.device_address(&value) == storage, "a range is associated");
    table.disassociate(&value).value();
}

void use_containers(const runtime& r) {
    struct shape {
        virtual ~shape() = default;
    };
    const auto object = umem::make_unique<shape>(r.heap).value();
    const auto array = umem::make_unique<int[]>(r.heap, 2).value();
    const std::vector<int, umem::allocator<int, backend>> first(2, 3, r.heap);
    umem::memory_resource<backend> resource(r.heap);
    const std::pmr::vector<int> second(2, 4, &resource);
    expect(value_at(r.queue, first.data()) + value_at(r.queue, second.data()) == 7,
           "the device sees containers");
    expect(r.gpu.find(object.get()) && array[1] == 0, "objects are made in the heap");
}

void use_default_device(const runtime& r) {
    const auto gpu = umem::open_default<backend>(r.gpu.capabilities().name).value();
    gpu.queue.finish().value();
    expect(umem::open_default<backend>("no such thing").error().code() == std::errc::no_such_device,
           "a device that is not there is refused");
}

template <class Queue>
void use_capture(const Queue& on) {
    if constexpr (facts::has_captures) {
        on.begin_capture().value();
        expect(on.end_capture().value().uses().empty(), "an empty capture holds nothing");
    }
}

} // namespace

void use_whole_interface(const device_arguments& chosen, queue_handle native) {
    const runtime r = open_runtime(chosen, native);
    for (const auto use :
         {use_blocks, use_waits, use_policies, use_protected_pages, use_buffers, use_own_memory,
          use_copier, use_map_table, use_containers, use_default_device}) {
        use(r);
    }
    use_capture(r.queue);
    r.queue.detach().value();
    r.gpu.shutdown().value();
    r.gpu.abandon();
    expect(r.heap.allocate(1).error().code() == umem::errc::closed, "a closed device refuses");
}

void take_missing_value() {
    umem::result<void>(umem::error(umem::errc::closed, "this abort is expected")).value();
}

} // namespace suite::programs
