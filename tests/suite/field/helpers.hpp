// What the field cases share. docs/field-cases.md lists them.
#pragma once

#include "../buffers/helpers.hpp"
#include "../transfers/helpers.hpp"

#include <sys/mman.h>

namespace suite::field {

using buffers::add_to;
using buffers::contents;
using buffers::ints;
using buffers::new_buffer;
using buffers::numbers;
using ordering::new_int;
using ordering::watched_gate;
using pool::new_block;
using transfers::small_ring;
using transfers::table_rig;
using umem::errc;
using umem::map;
using umem::read_write;

inline constexpr std::size_t gib = 1024 * mib;

/// Zeroed pages from the system, which take no memory until they are touched.
class fresh_pages {
public:
    explicit fresh_pages(std::size_t bytes) : bytes_(bytes) { replace(); }
    fresh_pages(const fresh_pages&) = delete;
    fresh_pages& operator=(const fresh_pages&) = delete;
    ~fresh_pages() { munmap(base_, bytes_); }

    /// Puts other pages at the same address.
    void replace() {
        const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        base_ = mmap(base_, bytes_, PROT_READ | PROT_WRITE,
                     flags | (base_ != nullptr ? MAP_FIXED : 0), -1, 0);
        REQUIRE(base_ != MAP_FAILED);
    }

    [[nodiscard]] int* at(std::size_t offset) const {
        return static_cast<int*>(base_) + (offset / sizeof(int));
    }

private:
    std::size_t bytes_;
    void* base_ = nullptr;
};

} // namespace suite::field
