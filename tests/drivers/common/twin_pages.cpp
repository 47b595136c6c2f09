#include "twin_pages.hpp"

#include "state.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace strict {
namespace {

constexpr std::size_t arena_size = twin_pages::arena_size;
constexpr long read_write = PROT_READ | PROT_WRITE;
// A page that can be written can be read too, so this opens it and yet marks it as closed.
constexpr long closed_but_in_use = PROT_WRITE;

long checked(long result, const char* what) {
    if (result == -1) {
        std::perror(what);
        std::abort();
    }
    return result;
}

std::size_t page_size() {
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

// Bypasses the sanitizers' mmap, which would take a change of view for a racing write.
std::byte* map_pages(std::byte* address, std::size_t size, long flags, long file,
                     std::size_t offset, long protection = read_write) {
    return std::bit_cast<std::byte*>(
        checked(syscall(SYS_mmap, address, size, protection, flags | MAP_NORESERVE, file, offset),
                "strict driver: mmap"));
}

int create_file() {
    const int file = memfd_create("strict-driver", MFD_CLOEXEC);
    checked(file, "strict driver: memfd_create");
    checked(ftruncate(file, 2 * arena_size), "strict driver: ftruncate");
    return file;
}

/// The file holds all the host copies, then all the device copies.
struct arena {
    int file = create_file();
    std::byte* shown = map_pages(nullptr, arena_size, MAP_SHARED, file, 0);
    std::byte* copies = map_pages(nullptr, 2 * arena_size, MAP_SHARED, file, 0);
    std::map<std::size_t, std::size_t> taken; ///< From the start of each run to its end.
    std::size_t cursor = 0;

    [[nodiscard]] std::optional<std::size_t> find_gap(std::size_t from, std::size_t size) const {
        for (auto next = taken.lower_bound(from); next != taken.end() && next->first < from + size;
             ++next) {
            from = next->second;
        }
        return from + size <= arena_size ? std::optional{from} : std::nullopt;
    }
};

arena& the_arena() {
    return immortal<arena>();
}

/// The runs that keep their protection, and now show their device copy.
struct runs_in_use {
    std::mutex mutex; ///< Held for each change of view or protection.
    std::map<const void*, const void*> ends;
};

} // namespace

std::unique_ptr<twin_pages> twin_pages::create(std::size_t bytes) {
    arena& space = the_arena();
    const std::size_t size = (bytes + page_size() - 1) / page_size() * page_size();
    auto offset = space.find_gap(space.cursor, size);
    if (const std::size_t recycled = state().settings.recycled_bytes;
        !offset || (recycled != 0 && *offset + size > recycled)) {
        offset = space.find_gap(0, size);
    }
    if (!offset) {
        return nullptr;
    }
    space.cursor = *offset + size;
    space.taken[*offset] = space.cursor;
    return std::unique_ptr<twin_pages>{new twin_pages{*offset, size}};
}

std::uintptr_t twin_pages::arena_start() {
    return std::bit_cast<std::uintptr_t>(the_arena().shown);
}

int twin_pages::protect(void* begin, std::size_t bytes, int protection) {
    auto& in_use = immortal<runs_in_use>();
    const std::lock_guard lock{in_use.mutex};
    const auto after = in_use.ends.upper_bound(begin);
    const bool deferred =
        protection == PROT_NONE && after != in_use.ends.begin() && begin < std::prev(after)->second;
    return static_cast<int>(
        syscall(SYS_mprotect, begin, bytes, deferred ? closed_but_in_use : protection));
}

twin_pages::~twin_pages() {
    for (const std::size_t offset : {offset_, arena_size + offset_}) {
        if (offset_ + size_ <= state().settings.recycled_bytes) {
            break;
        }
        checked(fallocate(the_arena().file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                          static_cast<off_t>(offset), static_cast<off_t>(size_)),
                "strict driver: fallocate");
    }
    if (keeps_protection_) {
        place({address(), size_}, read_write);
    }
    the_arena().taken.erase(offset_);
}

std::byte* twin_pages::address() const {
    return the_arena().shown + offset_;
}

std::byte* twin_pages::host_copy() const {
    return the_arena().copies + offset_;
}

std::byte* twin_pages::device_copy() const {
    return host_copy() + arena_size;
}

void twin_pages::show(view wanted) {
    if (wanted == shown_) {
        return;
    }
    auto& in_use = immortal<runs_in_use>();
    const std::lock_guard lock{in_use.mutex};
    if (keeps_protection_ && wanted == view::device) {
        in_use.ends[address()] = address() + size_;
    } else {
        in_use.ends.erase(address());
    }
    const std::vector<std::span<std::byte>> closed = closed_runs();
    shown_ = wanted;
    // Run by run, so that no closed page is open for a moment.
    std::byte* next = address();
    for (const std::span<std::byte> run : closed) {
        place({next, run.data()}, read_write);
        place(run, wanted == view::device ? closed_but_in_use : PROT_NONE);
        next = run.data() + run.size();
    }
    place({next, address() + size_}, read_write);
}

void twin_pages::place(std::span<std::byte> part, long protection) const {
    if (part.empty()) {
        return;
    }
    if (shown_ == view::decoy) {
        map_pages(part.data(), part.size(), MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0,
                  protection);
    } else {
        const auto offset = static_cast<std::size_t>(part.data() - the_arena().shown);
        map_pages(part.data(), part.size(), MAP_FIXED | MAP_SHARED, the_arena().file,
                  shown_ == view::host ? offset : arena_size + offset, protection);
    }
}

std::vector<std::span<std::byte>> twin_pages::closed_runs() const {
    if (!keeps_protection_) {
        return {};
    }
    std::vector<std::span<std::byte>> runs;
    std::byte* next = address();
    std::byte* const last = address() + size_;
    std::ifstream mappings{"/proc/self/maps"};
    // Each line starts like "7f00a000-7f00c000 ---s", in order of address.
    for (std::string line; next != last && std::getline(mappings, line);) {
        char* rest = nullptr;
        auto* const begin = std::bit_cast<std::byte*>(std::strtoul(line.c_str(), &rest, 16));
        auto* const end = std::bit_cast<std::byte*>(std::strtoul(rest + 1, &rest, 16));
        if (end > next) {
            if (rest[1] == '-') {
                runs.emplace_back(std::max(begin, next), std::min(end, last));
            }
            next = std::min(end, last);
        }
    }
    return runs;
}

bool twin_pages::decoy_touched() const {
    if (shown_ != view::decoy) {
        return false;
    }
    std::vector<unsigned char> pages(size_ / page_size());
    checked(mincore(address(), size_, pages.data()), "strict driver: mincore");
    return std::memchr(pages.data(), 1, pages.size()) != nullptr;
}

} // namespace strict
