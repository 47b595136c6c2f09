#pragma once

#include "stress.hpp"

#include <umem/detail/pool/pool.hpp>

#include <memory>
#include <mutex>

namespace lock_free {

/// A pool and its directory, with no device around them.
struct bare_pool {
    bare_pool() { blocks.mail_board = &board; }

    /// Needs `device`, if other threads use that.
    slab& add_slab(std::byte* base, std::size_t bytes, const slab_format& how) {
        slab& added = slabs->add(slabs->prepare({.size = bytes, .owner = &blocks}, how), base);
        blocks.add(slot(), added, nullptr);
        return added;
    }

    /// Takes out the slabs that have no block. Needs `device` too.
    void remove_spares() {
        std::vector<slab*> spares;
        blocks.flush_caches();
        blocks.take_spares(spares, SIZE_MAX, [](const slab&) { return true; });
        for (slab* spare : spares) {
            slabs->remove(*spare);
        }
    }

    /// Null if there is no room.
    std::byte* allocate(std::size_t bytes) {
        const request wanted(bytes, min_alignment);
        if (std::byte* address = blocks.allocate(slot(), wanted).address) {
            return address;
        }
        const std::lock_guard lock(device);
        return blocks.allocate_anywhere(slot(), wanted, effort::desperate).address;
    }

    bool deallocate(void* pointer) { return blocks.deallocate(slot(), pointer); }
    [[nodiscard]] unsigned slot() const { return slabs->slots.mine(); }

    std::unique_ptr<directory> slabs = std::make_unique<directory>();
    notice_board<block_pool> board;
    pool blocks{*slabs, umem::memory_kind::coarse_grain, true, false};
    std::mutex device; ///< Stands for the device's lock.
};

/// The pool never touches its slabs, so most tests give it addresses with no memory behind them.
inline std::byte* made_up_address(std::uintptr_t offset) {
    return reinterpret_cast<std::byte*>((std::uintptr_t{1} << 40U) + offset);
}

} // namespace lock_free
