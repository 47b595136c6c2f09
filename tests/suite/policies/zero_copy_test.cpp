// When AutoZeroCopy uses ordinary host memory.
#include "helpers.hpp"

namespace suite::policies {
namespace {

umem::capabilities made_up(const char* name, bool integrated, bool reaches_host) {
    umem::capabilities offered = device_with(name, {memory_kind::coarse_grain});
    offered.integrated = integrated;
    offered[memory_kind::system] = {.available = reaches_host, .concurrent = reaches_host};
    return offered;
}

TEST_CASE("The zero-copy decision, for every device in every mode", "[policies]") {
    using enum zero_copy_mode;
    struct row {
        zero_copy_mode mode;
        bool integrated;
        bool reaches_host;
        std::string words;
    };
    const std::string cannot = "Odd cannot reach ordinary host memory";
    const std::vector<row> table{
        {automatic, true, true, "is on: every device is integrated"},
        {automatic, false, true, "is off: Odd is not integrated"},
        {automatic, true, false, "is off: " + cannot},
        {automatic, false, false, "is off: " + cannot},
        {force, true, true, "is on: it is forced"},
        {force, false, true, "is on: it is forced"},
        {force, true, false, "is off: " + cannot},
        {force, false, false, "is off: " + cannot},
        {require, true, true, "is on: it is required"},
        {require, false, true, "is on: it is required"},
        {require, true, false, "is required, but " + cannot},
        {require, false, false, "is required, but " + cannot},
        {forbid, true, true, "is off: it is forbidden"},
        {forbid, false, true, "is off: it is forbidden"},
        {forbid, true, false, "is off: it is forbidden"},
        {forbid, false, false, "is off: it is forbidden"},
    };
    const umem::capabilities apu = made_up("APU", true, true);
    for (const row& next : table) {
        CAPTURE(next.mode, next.integrated, next.reaches_host);
        const umem::capabilities odd = made_up("Odd", next.integrated, next.reaches_host);
        // A device that would agree changes nothing, wherever it stands.
        for (const auto& group : {std::vector{odd}, std::vector{apu, odd}, std::vector{odd, apu}}) {
            const auto decision = umem::decide_zero_copy(group, next.mode);
            if (next.words.starts_with("is required")) {
                check_error(decision, errc::unsupported, next.words);
            } else {
                CHECK(decision.value().on == next.words.starts_with("is on"));
                CHECK_THAT(decision.value().reason, contains_text(next.words));
            }
        }
    }
    check_error(umem::decide_zero_copy({}, automatic), errc::invalid_argument, "no device");
}

TEST_CASE("Mixed devices: a discrete device turns zero-copy off for its group",
          "[policies][field]") {
    const rig r;
    const std::array others{made_up("Discrete", false, true)};
    const auto plan =
        umem::AutoZeroCopy<backend>::plan(made_up("APU", true, true), {.group = others});
    CHECK(plan.value().kind == memory_kind::coarse_grain);
    CHECK_THAT(plan.value().reason, contains_text("Discrete is not integrated"));

    if (!r.has_coarse_memory()) {
        return skip(no_coarse_memory);
    }
    const auto heap = umem::make_heap<umem::AutoZeroCopy>(r.gpu, {.group = others}).value();
    CHECK_FALSE(heap.zero_copy().on);
    CHECK(heap.options().group.empty()); // It would dangle.
}

TEST_CASE("A heap follows the decision for its device", "[policies]") {
    using enum zero_copy_mode;
    const rig r;
    const zero_copy_mode mode = GENERATE(automatic, force, require, forbid);
    const auto decision = umem::decide_zero_copy(std::array{r.gpu.capabilities()}, mode);
    const auto heap = umem::make_heap<umem::AutoZeroCopy>(r.gpu, {.zero_copy = mode});
    if (!decision) {
        return check_error(heap, errc::unsupported, decision.error().message());
    }
    if (!decision.value().on && !r.has_coarse_memory()) {
        return check_error(heap, errc::unsupported, "coarse-grained");
    }
    CHECK(heap.value().zero_copy().on == decision.value().on);
    CHECK(heap.value().zero_copy().reason == decision.value().reason);
    int ordinary = 1;
    if (decision.value().on) {
        add(r.main, &ordinary, 1).value();
        r.main.finish().value();
        CHECK(ordinary == 2);
    } else {
        check_error(add(r.main, &ordinary, 1), errc::unknown_pointer);
    }
}

} // namespace
} // namespace suite::policies
