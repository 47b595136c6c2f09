#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace umem::detail {

/// A list that allocates nothing for one item. An item that converts to false means none.
template <class T>
class one_or_many {
public:
    [[nodiscard]] std::span<T> items() {
        return many_ ? std::span(*many_) : std::span(&one_, one_ ? 1U : 0U);
    }

    /// The item, or none if there have ever been two.
    [[nodiscard]] T& only() { return one_; }

    /// Adds `item`, in place of any for which `is_stale` is true.
    template <class IsStale>
    T& add(T item, IsStale is_stale) {
        if (!many_ && (!one_ || is_stale(one_))) {
            return one_ = std::move(item);
        }
        if (!many_) {
            many_ = std::make_unique<std::vector<T>>(1);
            many_->front() = std::exchange(one_, {});
        }
        std::erase_if(*many_, is_stale);
        return many_->emplace_back(std::move(item));
    }

private:
    T one_{};
    std::unique_ptr<std::vector<T>> many_;
};

} // namespace umem::detail
