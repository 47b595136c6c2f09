// The signal handler's list of heaps, its chain and its mailbox.
#include "bare_pool.hpp"
#include "own_handler.hpp"

#include <umem/detail/pages/fault_server.hpp>

#include <sys/mman.h>

namespace lock_free {
namespace {

TEST_CASE("Each question in a mailbox gets its own answer") {
    fault_mailbox mailbox;
    std::thread server([&] {
        mailbox.serve([](std::byte* question) {
            *question = ~*question;
            return *question == std::byte{0} ? fault_verdict::retry : fault_verdict::fatal;
        });
    });
    run_threads(4, [&](std::size_t) {
        for (std::size_t round = 0; round < rounds(300); ++round) {
            std::byte question = round % 2 == 0 ? ~std::byte{0} : std::byte{1};
            const fault_verdict verdict = mailbox.ask(&question);
            expect(round % 2 == 0 ? verdict == fault_verdict::retry && question == std::byte{0}
                                  : verdict == fault_verdict::fatal,
                   "the answer is to this question");
        }
    });
    mailbox.close();
    server.join();
}

/// Memory that faults at each `touch`, until a handler opens it.
class closed_pages {
public:
    closed_pages()
        : base_(static_cast<std::byte*>(
              mmap(nullptr, min_slab_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {}
    closed_pages(const closed_pages&) = delete;
    closed_pages& operator=(const closed_pages&) = delete;
    ~closed_pages() { munmap(base_, min_slab_size); }

    [[nodiscard]] std::byte* base() const { return base_; }
    static void open(void* base) { mprotect(base, 1, PROT_READ | PROT_WRITE); }

    void touch() const {
        mprotect(base_, 1, PROT_NONE);
        *static_cast<volatile std::byte*>(base_) = std::byte{1};
    }

private:
    std::byte* base_;
};

std::atomic<std::size_t> own_faults{0};

void open_own_page(int /*number*/, siginfo_t* info, void* /*context*/) {
    own_faults.fetch_add(1, std::memory_order_relaxed);
    closed_pages::open(info->si_addr);
}

// A fault that goes astray ends the process.
TEST_CASE("Every fault reaches its owner, while heaps come and go") {
    const own_handler installed(open_own_page);
    const bool one_stays = GENERATE(false, true); // If not, the handler comes and goes too.
    const std::array<closed_pages, 3> pages;
    bare_pool staying;
    bare_pool passing;
    staying.add_slab(pages[0].base(), min_slab_size, mixed_format(min_slab_size));
    std::size_t answered = 0;
    std::optional<fault_server> server;
    if (one_stays) {
        server.emplace(*staying.slabs, staying.blocks, [&](std::byte* address) {
            ++answered;
            closed_pages::open(address);
            return fault_verdict::retry;
        });
    }

    own_faults = 0;
    std::array<std::size_t, pages.size()> touches{};
    const auto come_and_go = [&] {
        for (std::size_t round = 0; round < rounds(one_stays ? 500 : 5'000); ++round) {
            const auto target = std::make_unique<fault_target>();
            target->slabs = passing.slabs.get();
            target->owner = &passing.blocks;
            fault_handler::add(*target);
            fault_handler::remove(*target);
        }
    };
    race(come_and_go, pages.size(), [&](std::size_t thread) {
        pages[thread].touch();
        ++touches[thread];
    });
    CHECK(answered == (one_stays ? touches[0] : 0));
    CHECK(answered + own_faults == touches[0] + touches[1] + touches[2]);
}

} // namespace
} // namespace lock_free
