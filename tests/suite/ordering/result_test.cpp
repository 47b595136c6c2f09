// result<T>, error and exception.
#include "helpers.hpp"

#include <memory>

namespace suite::ordering {
namespace {

TEST_CASE("A result holds a value, which an rvalue gives up") {
    umem::result<std::unique_ptr<int>> made = std::make_unique<int>(3);
    REQUIRE(made);
    CHECK(*made.value() == 3);
    CHECK_THROWS_AS(made.error(), umem::exception);
    const std::unique_ptr<int> taken = std::move(made).value();
    CHECK(*taken == 3);

    CHECK(umem::result<bool>(false));
    CHECK(umem::result<void>());
    CHECK_THROWS_AS(umem::result<void>().error(), umem::exception);
}

TEMPLATE_TEST_CASE("value() on an error throws it whole", "", void, int) {
    const umem::result<TestType> failed =
        umem::error(errc::too_large, "the cause", -5).from("the call");
    CHECK_FALSE(failed);
    try {
        failed.value();
        FAIL("value() returned");
    } catch (const umem::exception& thrown) {
        CHECK(std::string(thrown.what()) == "the call: the cause");
        CHECK(thrown.error().code() == errc::too_large);
        CHECK(thrown.error().driver_code() == -5);
    }
}

} // namespace
} // namespace suite::ordering
