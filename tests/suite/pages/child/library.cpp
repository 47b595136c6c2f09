// A user of first touch that is built with hidden visibility and loaded twice.
#include "library.hpp"

namespace suite::pages::child {
namespace {

coarse_heap make_heap(const device& gpu) {
    return coarse_heap::make(gpu, {.remap = umem::remap::on_touch}).value();
}

int* produce(const coarse_heap& heap, const queue& on, int value) {
    void* const block = heap.allocate(1 << 20).value();
    on.fill(block, value, 1).value();
    on.finish().value();
    return static_cast<int*>(block);
}

} // namespace

extern "C"
    [[gnu::visibility("default")]] const library_calls umem_pages_library{make_heap, produce};

} // namespace suite::pages::child
