// Installs a SIGSEGV handler over the program's, and passes faults down to that.
#pragma once

#if defined(__linux__)

#include <array>
#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace umem::detail {

/// `Handle(info)` returns whether the fault was its own. One thread at a time may install or
/// uninstall.
///
/// A thread can enter the handler after `uninstall`, if the kernel had chosen it already, or if a
/// handler that was installed later passes faults on. So each action that is replaced gets an entry
/// point of its own, and what that entry point calls does not change. Only once more actions have
/// been replaced than there are entry points is the oldest one reused.
template <bool (*Handle)(siginfo_t*)>
class handler_chain {
public:
    static void install() {
        const struct sigaction current = current_action();
        if (link_of(current) != link_count) {
            return;
        }
        const std::size_t link = link_over(current);
        struct sigaction mine{};
        mine.sa_sigaction = entry_point(link);
        mine.sa_mask = current.sa_mask;
        mine.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
        sigaction(SIGSEGV, &mine, nullptr);
    }

    /// A handler that was installed later may pass faults on to this one, which then has to stay.
    static void uninstall() {
        if (const std::size_t link = link_of(current_action()); link != link_count) {
            sigaction(SIGSEGV, &replaced_[link], nullptr);
        }
    }

private:
    static constexpr std::size_t link_count = 16;

    static struct sigaction current_action() {
        struct sigaction current{};
        sigaction(SIGSEGV, nullptr, &current);
        return current;
    }

    template <std::size_t Link>
    static void enter(int number, siginfo_t* info, void* context) {
        if (!Handle(info)) {
            static_cast<void>(links_made_.load()); // It acquires the action, as the kernel has.
            pass_on(replaced_[Link], number, info, context);
        }
    }

    static auto entry_point(std::size_t link) {
        return [link]<std::size_t... Links>(std::index_sequence<Links...>) {
            return std::array{&enter<Links>...}[link];
        }(std::make_index_sequence<link_count>{});
    }

    /// `link_count` if `action` is another's.
    static std::size_t link_of(const struct sigaction& action) {
        std::size_t link = 0;
        while (link < link_count && action.sa_sigaction != entry_point(link)) {
            ++link;
        }
        return link;
    }

    /// The link that leads to `action`.
    static std::size_t link_over(const struct sigaction& action) {
        for (std::size_t link = 0; link < link_count && link < links_made_; ++link) {
            struct sigaction& known = replaced_[link];
            if (known.sa_handler == action.sa_handler && known.sa_flags == action.sa_flags) {
                known.sa_mask = action.sa_mask; // No handler reads it.
                return link;
            }
        }
        const std::size_t link = links_made_ % link_count;
        replaced_[link] = action;
        ++links_made_;
        return link;
    }

    /// A mark in the fault's own record shows a chain that leads back here, which must end.
    static void pass_on(const struct sigaction& next, int number, siginfo_t* info, void* context) {
        const auto mark = static_cast<int>(reinterpret_cast<std::uintptr_t>(&next) | 1U);
        const bool looped = std::exchange(info->si_errno, mark) == mark;
        const bool sent = info->si_code <= 0;
        const bool has_code = !looped && next.sa_handler != SIG_DFL && next.sa_handler != SIG_IGN;
        if (sent && next.sa_handler == SIG_IGN) {
            return;
        }
        if (!has_code || (static_cast<unsigned>(next.sa_flags) & SA_RESETHAND) != 0) {
            static_cast<void>(std::signal(SIGSEGV, SIG_DFL)); // The access then faults again.
        }
        if (has_code && (next.sa_flags & SA_SIGINFO) != 0) {
            next.sa_sigaction(number, info, context);
        } else if (has_code) {
            next.sa_handler(number);
        } else if (sent) {
            static_cast<void>(std::raise(number));
        }
    }

    static inline std::array<struct sigaction, link_count> replaced_{};
    static inline std::atomic<std::size_t> links_made_{0};
};

} // namespace umem::detail

#endif
