// The rules of coarse-grained mapping, for one allocation.
#pragma once

#include "ordering.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace strict {

struct byte_range {
    std::size_t offset = 0;
    std::size_t size = 0;

    [[nodiscard]] std::size_t end() const { return offset + size; }
    [[nodiscard]] bool overlaps(byte_range other) const {
        return offset < other.end() && other.offset < end();
    }
    [[nodiscard]] bool covers(byte_range other) const {
        return offset <= other.offset && other.end() <= end();
    }
};

enum class access : std::uint8_t {
    read,
    write,
    unknown, ///< A kernel, which may or may not write.
};

struct mapping {
    byte_range range;
    bool writable = false;
    stamp mapped;
    std::optional<stamp> unmapped;
};

/// Takes each command on the allocation, after all that precede it, and reports breaches.
class ledger {
public:
    explicit ledger(std::string subject) : subject_{std::move(subject)} {}

    /// The allocation, as messages name it.
    [[nodiscard]] const std::string& subject() const { return subject_; }

    void use(const moment& now, access kind);
    void map(const moment& now, byte_range range, bool writable);
    /// Returns the mapping that this ends, if there is one.
    std::optional<mapping> unmap(const moment& now, std::size_t offset);
    void free(const moment& now) const;

    /// Whether a mapping that allows device reads may be active at that moment.
    [[nodiscard]] bool read_mapped(const moment& now) const;

private:
    void forget_finished_mappings();

    std::string subject_;
    history reads_;
    history writes_;
    std::vector<mapping> mappings_; ///< Until the host has waited for the unmap.
};

} // namespace strict
