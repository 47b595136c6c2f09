#include "memory.hpp"

#include "storage.hpp"

#include <bit>

namespace simulator {
namespace {

constexpr std::size_t page_bytes = 4096;

struct address_book {
    /// Registered memory has two entries: its base and its host address.
    std::map<std::uintptr_t, storage_ptr> by_start;
    std::uint64_t last_id = 0;
};

address_book& book() {
    return strict::immortal<address_book>();
}

std::uintptr_t address_of(const void* pointer) {
    return std::bit_cast<std::uintptr_t>(pointer);
}

/// The entry that holds some byte of the range, or null.
storage_ptr find_overlap(const void* pointer, std::size_t size) {
    const auto after = book().by_start.lower_bound(address_of(pointer) + size);
    if (after == book().by_start.begin()) {
        return nullptr;
    }
    const auto& [start, found] = *std::prev(after);
    return address_of(pointer) < start + found->size ? found : nullptr;
}

std::size_t lead_for(const memory_request& request, const strict::twin_pages& pages) {
    if (request.kind == memory_kind::registered) {
        return address_of(request.host_address) % page_bytes;
    }
    const std::size_t step = 2 * request.alignment;
    return (step + request.alignment - (address_of(pages.address()) % step)) % step;
}

void count_in(const allocation& added) {
    strict::counters& counts = strict::state().counts;
    if (added.kind == memory_kind::registered) {
        ++counts.live_registrations;
        return;
    }
    ++counts.allocations;
    ++counts.live_allocations;
    counts.live_bytes += added.size;
}

void count_out(const allocation& removed) {
    strict::counters& counts = strict::state().counts;
    if (removed.kind == memory_kind::registered) {
        --counts.live_registrations;
        return;
    }
    ++counts.frees;
    --counts.live_allocations;
    counts.live_bytes -= removed.size;
}

bool has_room_for(const memory_request& request) {
    constexpr std::size_t most = strict::twin_pages::arena_size;
    const strict::driver_state& driver = strict::state();
    return request.size < most && request.alignment < most &&
           (request.kind == memory_kind::registered ||
            driver.counts.live_bytes + request.size <= driver.settings.memory_limit);
}

} // namespace

allocation_ptr allocate(const memory_request& request) {
    if (!has_room_for(request)) {
        return nullptr;
    }
    auto pages = strict::twin_pages::create(request.size + 2 * request.alignment + page_bytes);
    if (!pages) {
        return nullptr;
    }
    const std::size_t lead = lead_for(request, *pages);
    const auto made = std::make_shared<storage>(request, std::move(pages), lead);
    made->id = ++book().last_id;
    book().by_start[address_of(made->base)] = made;
    if (made->kind == memory_kind::registered) {
        book().by_start[address_of(made->host_address)] = made;
    }
    count_in(*made);
    return made;
}

void release(const char* call, const allocation_ptr& target) {
    const storage_ptr live = find_storage(target->base);
    if (live != target) {
        strict::report(strict::breach_kind::bad_free, call, " frees ", *target, " again");
        return;
    }
    live->check_free(call);
    book().by_start.erase(address_of(live->base));
    book().by_start.erase(address_of(live->host_address));
    count_out(*live);
}

storage_ptr find_storage(const void* pointer) {
    return find_overlap(pointer, 1);
}

allocation_ptr find_allocation(const void* pointer) {
    return find_storage(pointer);
}

allocation_ptr find_for_free(const char* call, const void* pointer) {
    const auto found = book().by_start.find(address_of(pointer));
    if (found == book().by_start.end()) {
        strict::report(strict::breach_kind::bad_free, call, " was given ", pointer,
                       ", where no live allocation starts");
        return nullptr;
    }
    return found->second;
}

std::vector<allocation_ptr> live_allocations() {
    std::vector<allocation_ptr> live;
    for (const auto& [start, entry] : book().by_start) {
        if (start == address_of(entry->base)) {
            live.push_back(entry);
        }
    }
    return live;
}

bool overlaps_known_memory(const void* pointer, std::size_t size) {
    return in_arena(pointer) || find_overlap(pointer, size) != nullptr;
}

allocation_ptr require_range(const char* call, const void* context, const void* pointer,
                             std::size_t size) {
    using enum strict::breach_kind;
    storage_ptr found = find_storage(pointer);
    if (!found && in_arena(pointer)) {
        strict::report(use_after_free, call, " uses ", pointer, ", which is in no live allocation");
    } else if (!found) {
        strict::report(unknown_pointer, call, " uses ", pointer, ", which is plain host memory");
    } else if (found->owner.context != context) {
        strict::report(wrong_context, call, " uses ", *found, " of another context");
    } else if (size > found->size - found->offset_of(pointer)) {
        strict::report(out_of_range, call, " uses ", size, " bytes at offset ",
                       found->offset_of(pointer), " of ", *found);
    } else {
        return found;
    }
    return nullptr;
}

} // namespace simulator
