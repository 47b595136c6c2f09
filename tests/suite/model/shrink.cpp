#include "shrink.hpp"

#include <algorithm>
#include <utility>

namespace suite::model {
namespace {

class shrinker {
public:
    shrinker(scenario failing, const machine& on, std::function<bool(const scenario&)> fails)
        : best_(std::move(failing)), machine_(&on), fails_(std::move(fails)) {}

    scenario run() && {
        use_one_thread();
        for (std::size_t before = max_steps + 1; size() < before;) {
            before = size();
            remove_steps();
            simplify_steps();
            simplify_setting();
        }
        return std::move(best_);
    }

private:
    [[nodiscard]] std::size_t size() const { return best_.code.steps.size(); }

    /// Keeps the edit if the legal part of its result differs, and still fails.
    bool attempt(const std::function<void(program&)>& edit) {
        program edited = best_.code;
        edit(edited);
        scenario smaller = legal_part(edited, *machine_);
        if (describe(smaller.code, *machine_) == describe(best_.code, *machine_) ||
            !fails_(smaller)) {
            return false;
        }
        best_ = std::move(smaller);
        return true;
    }

    void use_one_thread() {
        attempt([](program& code) {
            code.threads = 1;
            for (step& each : code.steps) {
                each.thread = 0;
            }
        });
    }

    void remove_steps() {
        for (std::size_t run = std::max<std::size_t>(size() / 2, 1); run > 0; run /= 2) {
            for (std::size_t end = size(); end >= run; end = std::min(end - run, size())) {
                attempt([&](program& code) {
                    const auto last = code.steps.begin() + static_cast<std::ptrdiff_t>(end);
                    code.steps.erase(last - static_cast<std::ptrdiff_t>(run), last);
                });
            }
        }
    }

    void simplify_steps() {
        use_one_thread();
        constexpr auto edits = std::to_array<void (*)(step&)>({
            [](step& each) { each.indirect = false; },
            [](step& each) { each.frees = each.fails = false; },
            [](step& each) { each.discards = false; },
            [](step& each) { each.names = naming::objects; },
            [](step& each) { each.rows = 1; },
            [](step& each) { each.from = each.what == verb::kernel ? each.to : each.from; },
            [](step& each) { each.queue = 0; },
        });
        for (const auto edit : edits) {
            for (std::size_t at = 0; at < size(); ++at) {
                attempt([&](program& code) { edit(code.steps[at]); });
            }
        }
    }

    void simplify_setting() {
        for (std::size_t heap = 0; heap < best_.code.heaps.size(); ++heap) {
            attempt([&](program& code) { code.heaps[heap] = {.sort = code.heaps[heap].sort}; });
        }
        for (std::size_t queue = 0; queue < best_.code.out_of_order.size(); ++queue) {
            attempt([&](program& code) { code.out_of_order[queue] = false; });
        }
    }

    scenario best_;
    const machine* machine_;
    std::function<bool(const scenario&)> fails_;
};

} // namespace

scenario shrink(scenario failing, const machine& on,
                const std::function<bool(const scenario&)>& fails) {
    return shrinker(std::move(failing), on, fails).run();
}

} // namespace suite::model
