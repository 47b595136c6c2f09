#include "ledger.hpp"

#include "state.hpp"

#include <algorithm>

namespace strict {
namespace {

bool ended_before(const mapping& earlier, const moment& now) {
    return earlier.unmapped && now.past.contains(*earlier.unmapped);
}

} // namespace

void ledger::use(const moment& now, access kind) {
    forget_finished_mappings();
    (kind == access::read ? reads_ : writes_).add(now.self);
    const auto conflict = std::ranges::find_if(mappings_, [&](const mapping& earlier) {
        return (earlier.writable || kind == access::write) && !ended_before(earlier, now);
    });
    if (conflict == mappings_.end()) {
        return;
    }
    if (conflict->unmapped) {
        report(breach_kind::use_before_unmap, now.call, " is not ordered after the unmap of ",
               subject_, " at offset ", conflict->range.offset);
    } else {
        report(breach_kind::use_while_mapped, now.call, " uses ", subject_,
               ", which is mapped for ", conflict->writable ? "writing" : "reading", " at offset ",
               conflict->range.offset);
    }
}

void ledger::map(const moment& now, byte_range range, bool writable) {
    forget_finished_mappings();
    if (!now.past.contains(writes_) || (writable && !now.past.contains(reads_))) {
        report(breach_kind::unordered_map, now.call, " is not ordered after a command that uses ",
               subject_);
    }
    for (const mapping& earlier : mappings_) {
        if (!earlier.range.overlaps(range) || ended_before(earlier, now)) {
            continue;
        }
        if (earlier.unmapped) {
            report(breach_kind::unordered_map, now.call, " is not ordered after the unmap of ",
                   subject_, " at offset ", earlier.range.offset);
        } else {
            report(breach_kind::overlapping_map, now.call, " at offset ", range.offset, " of ",
                   subject_, " overlaps the map at offset ", earlier.range.offset);
        }
    }
    // Whatever must follow these must now follow the new mapping, which follows them.
    std::erase_if(mappings_, [&](const mapping& earlier) {
        return range.covers(earlier.range) && (writable || !earlier.writable) &&
               ended_before(earlier, now);
    });
    mappings_.push_back({range, writable, now.self, std::nullopt});
}

std::optional<mapping> ledger::unmap(const moment& now, std::size_t offset) {
    const auto open = std::ranges::find_if(mappings_, [&](const mapping& earlier) {
        return earlier.range.offset == offset && !earlier.unmapped;
    });
    if (open == mappings_.end()) {
        report(breach_kind::surplus_unmap, now.call, " finds no map at offset ", offset, " of ",
               subject_);
        return std::nullopt;
    }
    if (!now.past.contains(open->mapped)) {
        report(breach_kind::unordered_unmap, now.call, " is not ordered after the map of ",
               subject_, " at offset ", offset);
    }
    open->unmapped = now.self;
    return *open;
}

void ledger::free(const moment& now) const {
    const auto open = [](const mapping& earlier) { return !earlier.unmapped; };
    const auto ended = [&](const mapping& earlier) { return ended_before(earlier, now); };
    if (std::ranges::any_of(mappings_, open)) {
        report(breach_kind::free_while_mapped, now.call, " frees ", subject_, ", which is mapped");
    } else if (!std::ranges::all_of(mappings_, ended) || !now.past.contains(reads_) ||
               !now.past.contains(writes_)) {
        report(breach_kind::free_in_use, now.call, " is not ordered after a command that uses ",
               subject_);
    }
}

bool ledger::read_mapped(const moment& now) const {
    return std::ranges::any_of(mappings_, [&](const mapping& earlier) {
        return !earlier.writable && !ended_before(earlier, now);
    });
}

void ledger::forget_finished_mappings() {
    std::erase_if(mappings_, [](const mapping& earlier) {
        return earlier.unmapped && earlier.unmapped->waited_for();
    });
}

} // namespace strict
