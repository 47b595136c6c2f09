#include "host_allocations.hpp"

#include <atomic>
#include <new>
#include <utility>

namespace suite::faults {
namespace {

std::atomic<std::size_t> allocations_made{0};
std::atomic<std::size_t> first_to_fail{0};
std::atomic<std::size_t> allocations_to_fail{0};
thread_local bool is_exposed = true;

bool next_allocation_fails() {
    // Relaxed, so that the thread sanitizer sees no order that the program does not have.
    constexpr auto order = std::memory_order_relaxed;
    const std::size_t first = first_to_fail.load(order);
    return first != 0 && is_exposed &&
           allocations_made.fetch_add(1, order) + 1 - first < allocations_to_fail.load(order);
}

} // namespace

void fail_allocations(std::size_t nth, std::size_t count) {
    first_to_fail = 0;
    allocations_made = 0;
    allocations_to_fail = count;
    first_to_fail = nth;
}

bool allocation_failure_pending() {
    return allocations_made < first_to_fail;
}

exposure::exposure(bool exposed) : before_(std::exchange(is_exposed, exposed)) {}

exposure::~exposure() {
    is_exposed = before_;
}

void* real_new(std::size_t bytes) asm("__real__Znwm");
void* real_new(std::size_t bytes, std::align_val_t alignment) asm("__real__ZnwmSt11align_val_t");
void* real_new(std::size_t bytes, const std::nothrow_t& tag) asm("__real__ZnwmRKSt9nothrow_t");

void* wrapped_new(std::size_t bytes) asm("__wrap__Znwm");
void* wrapped_new(std::size_t bytes, std::align_val_t alignment) asm("__wrap__ZnwmSt11align_val_t");
void* wrapped_new(std::size_t bytes, const std::nothrow_t& tag) asm("__wrap__ZnwmRKSt9nothrow_t");

void* wrapped_new(std::size_t bytes) {
    return next_allocation_fails() ? throw std::bad_alloc() : real_new(bytes);
}

void* wrapped_new(std::size_t bytes, std::align_val_t alignment) {
    return next_allocation_fails() ? throw std::bad_alloc() : real_new(bytes, alignment);
}

void* wrapped_new(std::size_t bytes, const std::nothrow_t& tag) {
    return next_allocation_fails() ? nullptr : real_new(bytes, tag);
}

} // namespace suite::faults
