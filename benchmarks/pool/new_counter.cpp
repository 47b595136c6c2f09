// Replaces the global operator new and delete. The array and nothrow forms call these.
#include "new_counter.hpp"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace {

thread_local std::ptrdiff_t* counted_bytes = nullptr;

/// Counts malloc's rounding and its header too.
void count(void* block, std::ptrdiff_t sign) {
    if (counted_bytes != nullptr && block != nullptr) {
        *counted_bytes +=
            sign * static_cast<std::ptrdiff_t>(malloc_usable_size(block) + sizeof(std::size_t));
    }
}

void* taken(void* block) {
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    count(block, 1);
    return block;
}

void give_back(void* block) {
    count(block, -1);
    std::free(block);
}

} // namespace

bench::new_counter::new_counter() {
    counted_bytes = &bytes_;
}

bench::new_counter::~new_counter() {
    counted_bytes = nullptr;
}

void* operator new(std::size_t bytes) {
    return taken(std::malloc(bytes));
}

void* operator new(std::size_t bytes, std::align_val_t alignment) {
    return taken(memalign(static_cast<std::size_t>(alignment), bytes));
}

void operator delete(void* block) noexcept {
    give_back(block);
}

void operator delete(void* block, std::size_t) noexcept {
    give_back(block);
}

void operator delete(void* block, std::align_val_t) noexcept {
    give_back(block);
}

void operator delete(void* block, std::size_t, std::align_val_t) noexcept {
    give_back(block);
}
