#pragma once

#include <umem/detail/pool/range.hpp>

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <vector>

namespace umem::detail {

/// A value for each offset, kept as runs. It allocates nothing while all are equal.
template <class Value>
class run_map {
public:
    void assign_all(Value value) {
        first_ = value;
        changes_.reset();
    }

    void assign(range run, Value value) {
        if (run.empty() || (!changes_ && value == first_)) {
            return;
        }
        if (!changes_) {
            changes_ = std::make_unique<change_map>();
        }
        const Value after = at(run.end);
        changes_->erase(changes_->lower_bound(run.begin), changes_->upper_bound(run.end));
        if (run.begin == 0) {
            first_ = value;
        } else if (at(run.begin - 1) != value) {
            changes_->emplace(run.begin, value);
        }
        if (after != value) {
            changes_->emplace(run.end, after);
        }
        if (changes_->empty()) {
            changes_.reset();
        }
    }

    [[nodiscard]] Value at(std::size_t offset) const {
        if (!changes_) {
            return first_;
        }
        const auto above = changes_->upper_bound(offset);
        return above == changes_->begin() ? first_ : std::prev(above)->second;
    }

    /// The parts of `within` that have `value`, lowest first.
    [[nodiscard]] std::vector<range> runs_of(Value value, range within) const {
        std::vector<range> runs;
        Value current = at(within.begin);
        const auto close = [&](std::size_t end) {
            if (current == value && within.begin < end) {
                runs.push_back({within.begin, end});
            }
            within.begin = end;
        };
        if (changes_) {
            for (auto next = changes_->upper_bound(within.begin);
                 next != changes_->end() && next->first < within.end; ++next) {
                close(next->first);
                current = next->second;
            }
        }
        close(within.end);
        return runs;
    }

private:
    using change_map = std::map<std::size_t, Value>;

    std::unique_ptr<change_map> changes_;
    Value first_{};
};

} // namespace umem::detail
