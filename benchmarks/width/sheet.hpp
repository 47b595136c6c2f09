// Times calls and keeps their rows, so that the worst gaps of all can be listed at the end.
#pragma once

#include <common/sampling.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

namespace bench::width {

/// Does some work a given number of times.
class repeated {
public:
    // The loop is compiled with the work, so a call of a few nanoseconds is not blurred.
    template <std::invocable Work>
    repeated(Work work)
        : run_([work = std::move(work)](std::size_t times) {
              while (times-- > 0) {
                  work();
              }
          }) {}

    void operator()(std::size_t times) const { run_(times); }

private:
    std::function<void(std::size_t)> run_;
};

struct baseline {
    std::string name;
    repeated work;
};

/// Stops the compiler from dropping the call that made `value`.
void keep(const auto& value) {
    asm volatile("" : : "r"(&value) : "memory");
}

/// The rows of one backend and policy.
class sheet {
public:
    sheet(std::string backend, std::string policy)
        : backend_(std::move(backend)), policy_(std::move(policy)) {}

    /// Later rows are of this size, or of none if it is 0.
    void set_size(std::size_t bytes) { bytes_ = bytes; }

    void compare(const std::string& call, const repeated& ours, const baseline& theirs);
    /// For a call that nothing else resembles.
    void time(const std::string& call, const repeated& ours);

    [[nodiscard]] const readings& figures() const { return figures_; }

private:
    void add(const std::string& call, const readings& times, const std::string& beside);

    std::string backend_;
    std::string policy_;
    std::size_t bytes_ = 0;
    readings figures_;
};

/// Notes the highest ratios: for each call on each backend, only that of its worst policy and size.
void note_worst_gaps();

} // namespace bench::width
