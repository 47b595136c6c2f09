#include "address_book.hpp"

#include "state.hpp"

namespace strict {
namespace {

struct address_book {
    std::map<const void*, allocation_ptr> by_base;
};

auto& live() {
    return immortal<address_book>().by_base;
}

std::size_t offset_in(const allocation& owner, const void* pointer) {
    return static_cast<std::size_t>(static_cast<const std::byte*>(pointer) - owner.base());
}

} // namespace

allocation_ptr create_allocation(cl_context context, std::size_t size) {
    counters& counts = state().counts;
    // Vary the alignment, so that no caller can count on more than it was promised.
    const std::size_t lead = (counts.allocations + 1) % 4 * svm_alignment;
    // The extra byte keeps the end of one allocation from being the base of the next.
    auto pages = twin_pages::create(lead + size + 1);
    if (!pages) {
        return nullptr;
    }
    auto created = std::make_shared<allocation>(context, std::move(pages), lead, size);
    live()[created->base()] = created;
    ++counts.allocations;
    ++counts.live_allocations;
    counts.live_bytes += size;
    return created;
}

void remove_allocation(const allocation& target) {
    if (live().erase(target.base()) != 0) {
        counters& counts = state().counts;
        ++counts.frees;
        --counts.live_allocations;
        counts.live_bytes -= target.size();
    }
}

allocation_ptr find_allocation(const void* pointer) {
    const auto after = live().upper_bound(pointer);
    if (after == live().begin() || !in_svm_space(pointer)) {
        return nullptr;
    }
    const allocation_ptr& candidate = std::prev(after)->second;
    return offset_in(*candidate, pointer) <= candidate->size() ? candidate : nullptr;
}

region require_region(const char* call, const void* pointer, std::size_t size) {
    const allocation_ptr owner = find_allocation(pointer);
    if (!owner) {
        if (in_svm_space(pointer)) {
            report(breach_kind::use_after_free, call, " uses ", pointer,
                   ", which is in no live allocation");
        } else {
            report(breach_kind::unknown_pointer, call, " uses ", pointer, ", which is not SVM");
        }
        return {};
    }
    const std::size_t offset = offset_in(*owner, pointer);
    if (size > owner->size() - offset) {
        report(breach_kind::out_of_range, call, " uses ", size, " bytes at offset ", offset, " of ",
               owner->rules.subject());
        return {};
    }
    return {owner, {offset, size}};
}

} // namespace strict
