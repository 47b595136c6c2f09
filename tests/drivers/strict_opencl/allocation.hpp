// One SVM allocation: its two copies, and which of them its address shows.
#pragma once

#include "../common/twin_pages.hpp"
#include "ledger.hpp"
#include "opencl_api.hpp"

#include <span>

namespace strict {

/// Whether `pointer` lies where SVM is or has been.
bool in_svm_space(const void* pointer);

/// Commands share ownership, so one that wrongly outlives a free still has memory to work on.
class allocation {
public:
    /// The allocation starts `lead` bytes into `pages`.
    allocation(cl_context owner, std::unique_ptr<twin_pages> pages, std::size_t lead,
               std::size_t size);

    [[nodiscard]] std::byte* base() const { return pages_->address() + lead_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::span<std::byte> device_bytes() const;
    [[nodiscard]] bool has_closed_pages() const { return pages_->has_closed_pages(); }

    // The effects of commands, as they run.
    void map(byte_range range, bool keep_contents);
    void unmap(byte_range range, bool upload);
    /// Call after changing device_bytes(), so that stored_pointers() can skip plain data.
    void note_device_write(byte_range range);

    /// A running kernel makes the address show `view::device` if it was given the allocation, and
    /// `view::decoy` if it merely could reach it.
    void begin_kernel(view seen);
    void end_kernel(view seen);

    /// The words of the device copy that look like SVM pointers.
    [[nodiscard]] std::vector<const void*> stored_pointers() const;

private:
    [[nodiscard]] std::byte* host_bytes() const { return pages_->host_copy() + lead_; }
    void update_view();

    std::unique_ptr<twin_pages> pages_;
    std::size_t lead_;
    std::size_t size_;
    int active_maps_ = 0;
    int kernels_given_ = 0;
    int kernels_in_reach_ = 0;
    bool may_hold_pointers_ = false;

public:
    cl_context context;
    ledger rules;
    std::size_t unjudged_commands = 0; ///< Held back by user events, so not yet in `rules`.
    std::size_t buffers = 0;           ///< Made over it, and not released.
    bool freed = false;
};

using allocation_ptr = std::shared_ptr<allocation>;

} // namespace strict
