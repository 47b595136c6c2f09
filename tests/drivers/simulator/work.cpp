#include "work.hpp"

#include "command.hpp"
#include "rows.hpp"

#include <algorithm>
#include <bit>

namespace simulator {
namespace {

std::vector<const void*> pointer_arguments(const launch& what) {
    std::vector<const void*> pointers;
    for (std::size_t index = 0; index < what.arguments.size(); ++index) {
        if (what.code->parameters[index].is_pointer) {
            std::memcpy(&pointers.emplace_back(), what.arguments[index].data(), sizeof(void*));
        }
    }
    return pointers;
}

/// An argument may point just past its allocation.
const void* inside(const void* argument) {
    const bool may_be_end = in_arena(argument) && !find_storage(argument);
    return may_be_end ? static_cast<const std::byte*>(argument) - 1 : argument;
}

bool sides_overlap(const copy& what) {
    const auto targets = rows_of(what, what.target, what.target_pitches);
    const auto sources = rows_of(what, what.source, what.source_pitches);
    return std::ranges::any_of(sources, [&](const std::byte* source) {
        const auto after = std::ranges::lower_bound(targets, source + what.width);
        return after != targets.begin() && std::less{}(source, *std::prev(after) + what.width);
    });
}

class validator {
public:
    validator(const char* call, const place& where) : call_{call}, where_{where} {}

    bool operator()(const marker& /*what*/) const { return true; }

    bool operator()(const copy& what) const {
        if (is_empty(what)) {
            return true;
        }
        if (!valid_side(what, what.target, what.target_pitches) ||
            !valid_side(what, what.source, what.source_pitches)) {
            return false;
        }
        return !sides_overlap(what) ||
               refuse(strict::breach_kind::overlapping_copy, "has sides that overlap");
    }

    bool operator()(const fill& what) const {
        const std::size_t length = what.pattern.size();
        if (!std::has_single_bit(length) || length > profile_of(where_.device).max_fill_pattern) {
            return refuse(strict::breach_kind::bad_fill_pattern,
                          "has a pattern whose length the device does not take");
        }
        return valid_range(what.target, what.size, profile_of(where_.device).system.access);
    }

    bool operator()(const prefetch& what) const {
        return valid_range(what.start, what.size, profile_of(where_.device).system.access);
    }

    bool operator()(const launch& what) const {
        const auto size_of = [](const std::vector<std::byte>& bytes) { return bytes.size(); };
        if (!std::ranges::equal(what.arguments, what.code->parameters, {}, size_of,
                                &parameter::size)) {
            return refuse(strict::breach_kind::invalid_call, "has missing or ill-sized arguments");
        }
        return std::ranges::all_of(pointer_arguments(what), [this](const void* pointer) {
            return pointer == nullptr || valid_range(inside(pointer), 0, true);
        });
    }

private:
    bool refuse(strict::breach_kind kind, const char* why) const {
        strict::report(kind, call_, " ", why);
        return false;
    }

    bool valid_range(const void* start, std::size_t size, bool may_be_plain) const {
        const bool plain = start != nullptr && !in_arena(start) && !find_storage(start);
        return (plain && may_be_plain) || require_range(call_, where_.context, start, size);
    }

    bool valid_side(const copy& what, const void* start, pitches pitch) const {
        const std::size_t slice_bytes = (what.rows - 1) * pitch.row + what.width;
        if ((what.rows > 1 && pitch.row < what.width) ||
            (what.slices > 1 && pitch.slice < slice_bytes)) {
            return refuse(strict::breach_kind::bad_pitch, "has a pitch that is too small");
        }
        return valid_range(start, (what.slices - 1) * pitch.slice + slice_bytes, true);
    }

    const char* call_;
    place where_;
};

std::vector<const void*> pointers_of(const work& what) {
    if (const auto* copied = std::get_if<copy>(&what); copied != nullptr && !is_empty(*copied)) {
        return {copied->target, copied->source};
    }
    if (const auto* filled = std::get_if<fill>(&what)) {
        return {filled->target};
    }
    if (const auto* fetched = std::get_if<prefetch>(&what)) {
        return {fetched->start};
    }
    if (const auto* launched = std::get_if<launch>(&what)) {
        return pointer_arguments(*launched);
    }
    return {};
}

} // namespace

bool validate(const char* call, const place& where, const work& what) {
    return std::visit(validator{call, where}, what);
}

std::vector<storage_ptr> operands_of(const work& what) {
    std::vector<storage_ptr> operands;
    for (const void* pointer : pointers_of(what)) {
        if (storage_ptr holder = find_storage(inside(pointer))) {
            operands.push_back(std::move(holder));
        }
    }
    return operands;
}

} // namespace simulator
