#pragma once

#include <umem/detail/pool/range.hpp>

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

    /// Gets the memory that `assign` needs for `run`, and changes no value.
    void reserve(range run) {
        if (!changes_) {
            changes_ = std::make_unique<change_map>();
        }
        changes_->try_emplace(run.begin, at(run.begin));
        changes_->try_emplace(run.end, at(run.end));
    }

    void assign(range run, Value value) {
        if (run.empty() || (!changes_ && value == first_)) {
            return;
        }
        reserve(run);
        const auto begin = changes_->find(run.begin);
        const auto end = changes_->erase(std::next(begin), changes_->find(run.end));
        begin->second = value;
        if (end->second == value) {
            changes_->erase(end);
        }
        first_ = run.begin == 0 ? value : first_;
        if (run.begin == 0 || at(run.begin - 1) == value) {
            changes_->erase(begin);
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

    /// Calls `visit(range)` for each part of `within` that has `value`, lowest first.
    template <class Visit>
    void for_each_run(Value value, range within, Visit visit) const {
        Value current = at(within.begin);
        const auto close = [&](std::size_t end) {
            if (current == value && within.begin < end) {
                visit(range{within.begin, end});
            }
            within.begin = end;
        };
        if (changes_) {
            for (auto next = changes_->upper_bound(within.begin);
                 next != changes_->end() && next->first < within.end; ++next) {
                if (next->second != current) {
                    close(next->first);
                    current = next->second;
                }
            }
        }
        close(within.end);
    }

    [[nodiscard]] std::vector<range> runs_of(Value value, range within) const {
        std::vector<range> runs;
        for_each_run(value, within, [&](range run) { runs.push_back(run); });
        return runs;
    }

    [[nodiscard]] bool has(Value value, range within) const {
        bool found = false;
        for_each_run(value, within, [&](range) { found = true; });
        return found;
    }

private:
    using change_map = std::map<std::size_t, Value>;

    std::unique_ptr<change_map> changes_;
    Value first_{};
};

} // namespace umem::detail
