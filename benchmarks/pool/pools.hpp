// The pools under test, behind one interface. Each checks every result and throws on failure.
#pragma once

#include "mimalloc_pool.hpp"
#ifdef UMEM_HAS_UMF
#include "umf_pool.hpp"
#endif

#include <common/table.hpp>
#include <common/umem_setup.hpp>

#include <cstddef>
#include <memory>

namespace bench {

class umem_pool {
public:
    void* allocate(std::size_t bytes) { return setup_.heap.allocate(bytes).value(); }
    void deallocate(void* block) { setup_.heap.deallocate(block).value(); }

    /// Uses the base and the size, so that the compiler cannot skip finding them.
    bool owns(const void* pointer) {
        const auto block = setup_.device.find(pointer);
        return block && pointer >= block->base &&
               pointer < static_cast<const char*>(block->base) + block->size;
    }

    std::size_t reserved_bytes() { return setup_.heap.stats().reserved_bytes; }

private:
    umem_setup<> setup_;
};

/// Calls `visit(name, shared_ptr)` with a new instance of each pool that is installed.
void for_each_pool(auto visit) {
    visit("umem", std::make_shared<umem_pool>());
#ifdef UMEM_HAS_UMF
    visit("umf_disjoint", umf_pool::disjoint());
    if (auto scalable = umf_pool::scalable()) {
        visit("umf_scalable", scalable);
    } else {
        add_note("UMF's scalable pool could not load TBB, so no row is judged against UMF.");
    }
#else
    add_note("UMF is missing, so no row is judged against it. `scripts/bench --peers` fetches it.");
#endif
    if (auto mimalloc = mimalloc_pool::load()) {
        visit("mimalloc", mimalloc);
    } else {
        add_note("mimalloc is missing.");
    }
}

} // namespace bench
