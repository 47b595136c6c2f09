#pragma once

#include <umem/detail/pages/fault_handler.hpp>
#include <umem/detail/threads.hpp>

#include <atomic>
#include <cstdio>
#include <string>

namespace umem::detail {

[[gnu::cold]] inline fault_verdict report_fatal(const std::string& text) {
    static_cast<void>(std::fprintf(stderr, "umem: %s\n", text.c_str()));
    return fault_verdict::fatal;
}

/// The thread that answers one heap's page faults. Thread-safe.
class fault_server {
public:
#if defined(__linux__)
    /// `answer(address)` returns a `fault_verdict`.
    template <class Answer>
    fault_server(const directory& slabs, const block_pool& owner, Answer answer)
        : target_{&slabs, &owner}, thread_([this, answer] { serve(answer); }) {
        fault_handler::add(target_);
    }

    fault_server(const fault_server&) = delete;
    fault_server& operator=(const fault_server&) = delete;
    ~fault_server() { stop(); }

    /// Waits only for faults that are being answered.
    void stop() {
        if (!stopped_.exchange(true)) {
            remove_(target_);
            target_.mailbox.close();
            thread_.join();
        }
    }

private:
    template <class Answer>
    void serve(Answer answer) {
        // A signal handler that ran here and touched the heap would wait for itself.
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        target_.mailbox.serve(answer);
    }

    fault_target target_;
    // Each shared library has a handler of its own, and any of them may end this heap.
    void (*remove_)(fault_target&) = fault_handler::remove;
    std::atomic<bool> stopped_{false};
    std::thread thread_;
#else
    fault_server(const directory& /*slabs*/, const block_pool& /*owner*/, auto /*answer*/) {}
    void stop() {}
#endif
};

} // namespace umem::detail
