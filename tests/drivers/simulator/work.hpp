// What a command does. Plain values, so that a command list or a graph can keep and resubmit them.
#pragma once

#include "memory.hpp"

#include <variant>

namespace simulator {

struct marker {};

struct pitches {
    std::size_t row = 0;
    std::size_t slice = 0;
};

/// Either side may be plain host memory, which is read or written when the command runs.
struct copy {
    void* target = nullptr;
    const void* source = nullptr;
    std::size_t width = 0; ///< In bytes.
    std::size_t rows = 1;
    std::size_t slices = 1;
    pitches target_pitches{};
    pitches source_pitches{};
};

struct fill {
    void* target = nullptr;
    std::size_t size = 0; ///< In bytes. The last repeat of the pattern may be cut short.
    std::vector<std::byte> pattern{};
};

/// A hint: the allocation must outlive it, but does not change hands.
struct prefetch {
    const void* start = nullptr;
    std::size_t size = 0;
};

struct launch {
    std::shared_ptr<const kernel> code;
    std::vector<std::vector<std::byte>> arguments{}; ///< One for each parameter, of its size.
    std::size_t items = 1;
    /// The kinds that it may reach through stored pointers without residency or on-demand paging.
    std::set<memory_kind> indirect{};
};

using work = std::variant<marker, copy, fill, prefetch, launch>;

/// Whether `what` could be submitted there now. If not, that is reported as a breach.
bool validate(const char* call, const place& where, const work& what);

} // namespace simulator
