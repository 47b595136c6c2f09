// Copies and fills, as they run.
#include "command.hpp"
#include "rows.hpp"

#include <algorithm>

namespace simulator {
namespace {

/// Where the device finds bytes that were validated when the command was submitted.
std::byte* locate(const command& running, const void* pointer, std::size_t size, access how) {
    for (const storage_ptr& operand : running.operands) {
        if (operand->offset_of(pointer) < operand->size) {
            return operand->touch(running.self, running.past, pointer, size, how);
        }
    }
    return static_cast<std::byte*>(const_cast<void*>(pointer));
}

std::vector<std::byte*> locate_rows(const command& running, const copy& what, const void* start,
                                    pitches pitch, access how) {
    std::vector<std::byte*> located;
    for (const std::byte* row : rows_of(what, start, pitch)) {
        located.push_back(locate(running, row, what.width, how));
    }
    return located;
}

void run_copy(const command& running, const copy& what) {
    const auto from = locate_rows(running, what, what.source, what.source_pitches, access::read);
    const auto to = locate_rows(running, what, what.target, what.target_pitches, access::write);
    strict::unlocked([&] {
        for (std::size_t row = 0; row < to.size(); ++row) {
            std::memmove(to[row], from[row], what.width);
        }
    });
}

void run_fill(const command& running, const fill& what) {
    std::byte* const target = locate(running, what.target, what.size, access::write);
    strict::unlocked([&] {
        std::size_t done = std::min(what.pattern.size(), what.size);
        std::memcpy(target, what.pattern.data(), done);
        for (; done < what.size; done *= 2) {
            std::memcpy(target + done, target, std::min(done, what.size - done));
        }
    });
}

} // namespace

void execute(command& running) {
    if (running.losses_before != strict::state().losses) {
        return;
    }
    const work& what = running.what;
    if (const auto* copied = std::get_if<copy>(&what); copied != nullptr && !is_empty(*copied)) {
        run_copy(running, *copied);
    } else if (const auto* filled = std::get_if<fill>(&what); filled && filled->size != 0) {
        run_fill(running, *filled);
    } else if (const auto* launched = std::get_if<launch>(&what)) {
        run_kernel(running, *launched);
    }
}

} // namespace simulator
