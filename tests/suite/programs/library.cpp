// A user of umem that is built with hidden visibility, with no exceptions and no RTTI, and loaded
// twice.
#include "library.hpp"
#include "no_exceptions.hpp"

namespace suite::programs {
namespace {

runtime* open(const device_arguments& chosen, queue_handle native) {
    return new runtime(open_runtime(chosen, native));
}

/// Leaves behind all that could point into this library: a task's thread, events and a free.
int* produce(const runtime& shared, int value) {
    auto* block = static_cast<int*>(shared.heap.allocate(2 * sizeof(int)).value());
    void* scratch = shared.heap.allocate(1 << 20).value();
    shared.queue.host_task([=] { block[0] = value; }).value();
    shared.queue.finish().value();
    shared.queue.copy(scratch, block, sizeof(int)).value();
    shared.queue.copy(block + 1, scratch, sizeof(int)).value();
    shared.heap.deallocate(scratch).value();
    return block;
}

/// The value that `produce` was given, or -1 if the block is not known here.
int consume(const runtime& shared, int* block) {
    const std::optional<umem::block_info> found = shared.gpu.find(block + 1);
    if (!found || found->base != block || found->heap != shared.heap.id()) {
        return -1;
    }
    int value = 0;
    shared.queue.host_task([&] { value = block[1]; }).value();
    shared.queue.finish().value();
    shared.heap.deallocate(block).value();
    return value;
}

bool has_code(std::error_code given, umem::errc code, std::errc condition) {
    return given == code && given == condition;
}

void close(runtime* shared) {
    delete shared;
}

} // namespace

extern "C"
    [[gnu::visibility("default")]] const library_calls umem_test_library{open,
                                                                         produce,
                                                                         consume,
                                                                         close,
                                                                         use_whole_interface,
                                                                         take_missing_value,
                                                                         umem::make_error_code,
                                                                         has_code};

} // namespace suite::programs
