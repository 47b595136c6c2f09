// Errors as std::error_code.
#include "../faults/host_allocations.hpp"
#include "helpers.hpp"

#include <set>
#include <system_error>

namespace suite::ecosystem {
namespace {

static_assert(sizeof(umem::error) == sizeof(std::uint64_t));
static_assert(std::is_nothrow_copy_constructible_v<umem::exception>);

TEST_CASE("A code converts to std::error_code, and meets the portable condition that fits") {
    const std::error_code full = errc::out_of_memory;
    CHECK(full.category() == umem::error_category());
    CHECK((full == errc::out_of_memory && errc::too_large != full));
    CHECK((full == std::errc::not_enough_memory && full != std::errc::invalid_argument));
    CHECK((errc::device_lost == std::errc::no_such_device && errc::overlap != std::errc{}));
    CHECK(std::error_code(full.value(), std::generic_category()) != errc::out_of_memory);

    const std::error_code own = errc::overlap;
    CHECK(own == own.default_error_condition());
    CHECK(own != std::error_condition(own.value(), std::generic_category()));
}

TEST_CASE("Each code has words of its own") {
    const std::string unknown = umem::error_category().message(-1);
    std::set<std::string> seen{unknown, umem::error_category().message(0)};
    for (int code = 1; code <= static_cast<int>(errc::io_failure); ++code) {
        CHECK(seen.insert(make_error_code(static_cast<errc>(code)).message()).second);
    }
}

TEST_CASE("value() throws a std::system_error, even when the host has no memory") {
    const bool starved = GENERATE(false, true);
    const umem::result<void> failed = umem::error(errc::unsupported, "the whole message");
    try {
        faults::fail_allocations(starved ? 1 : 0, 100);
        failed.value();
        FAIL("value() returned");
    } catch (const std::system_error& thrown) {
        faults::fail_allocations(0);
        CHECK((thrown.code() == errc::unsupported && thrown.code() == std::errc::not_supported));
        CHECK(std::string(thrown.what()) == "the whole message");
    }
}

template <class Backend>
struct throwing_policy {
    using backend_type = Backend;

    static umem::result<umem::memory_plan> plan(const umem::capabilities&,
                                                const umem::heap_options&) {
        throw umem::exception({errc::overlap, "from a policy"});
    }
};

TEST_CASE("umem's own exception is not taken for a thread that cannot start") {
    const rig r;
    check_error(error_thrown<umem::exception>(
                    [&] { std::ignore = umem::make_heap<throwing_policy>(r.gpu); }),
                errc::overlap, "from a policy");
}

} // namespace
} // namespace suite::ecosystem
