#include "allocation.hpp"

#include "state.hpp"

#include <bit>
#include <cstring>

namespace strict {
namespace {

constexpr int host_junk = 0xA5;
constexpr int device_junk = 0xD7;

std::string describe(const void* base, std::size_t size) {
    std::ostringstream text;
    text << "the " << size << "-byte allocation " << base;
    return text.str();
}

std::vector<const void*> find_pointers(std::span<const std::byte> bytes) {
    const std::uintptr_t start = twin_pages::arena_start();
    std::vector<const void*> found;
    for (std::size_t at = 0; at + sizeof start <= bytes.size(); at += sizeof start) {
        std::uintptr_t word = 0;
        std::memcpy(&word, &bytes[at], sizeof word);
        if (word - start < twin_pages::arena_size) {
            found.push_back(std::bit_cast<const void*>(word));
        }
    }
    return found;
}

} // namespace

bool in_svm_space(const void* pointer) {
    return std::bit_cast<std::uintptr_t>(pointer) - twin_pages::arena_start() <
           twin_pages::arena_size;
}

allocation::allocation(cl_context owner, std::unique_ptr<twin_pages> pages, std::size_t lead,
                       std::size_t size)
    : pages_{std::move(pages)}, lead_{lead}, size_{size}, context{owner},
      rules{describe(base(), size)} {
    std::memset(host_bytes(), host_junk, size);
    std::memset(device_bytes().data(), device_junk, size);
    if (layer().poses_as_nvidia) {
        pages_->keep_protection();
    }
}

std::span<std::byte> allocation::device_bytes() const {
    return {pages_->device_copy() + lead_, size_};
}

void allocation::map(byte_range range, bool keep_contents) {
    if (keep_contents) {
        std::memcpy(host_bytes() + range.offset, &device_bytes()[range.offset], range.size);
    } else {
        std::memset(host_bytes() + range.offset, host_junk, range.size);
    }
    ++active_maps_;
    update_view();
}

void allocation::unmap(byte_range range, bool upload) {
    if (upload) {
        std::memcpy(&device_bytes()[range.offset], host_bytes() + range.offset, range.size);
        note_device_write(range);
    }
    --active_maps_;
}

void allocation::note_device_write(byte_range range) {
    const std::size_t first_word = range.offset - (range.offset % sizeof(void*));
    may_hold_pointers_ =
        may_hold_pointers_ ||
        !find_pointers(device_bytes().subspan(first_word, range.end() - first_word)).empty();
}

void allocation::begin_kernel(view seen) {
    ++(seen == view::device ? kernels_given_ : kernels_in_reach_);
    update_view();
}

void allocation::end_kernel(view seen) {
    --(seen == view::device ? kernels_given_ : kernels_in_reach_);
    update_view();
}

std::vector<const void*> allocation::stored_pointers() const {
    return may_hold_pointers_ ? find_pointers(device_bytes()) : std::vector<const void*>{};
}

void allocation::update_view() {
    view wanted = view::host;
    if (kernels_given_ > 0) {
        wanted = view::device;
    } else if (kernels_in_reach_ > 0 && active_maps_ == 0) { // The host may be using a mapping.
        wanted = view::decoy;
    }
    if (wanted != view::decoy && pages_->decoy_touched()) {
        report(breach_kind::undeclared_pointer, "a kernel followed a pointer into ",
               rules.subject(), ", which is not in its CL_KERNEL_EXEC_INFO_SVM_PTRS");
    }
    pages_->show(wanted);
}

} // namespace strict
