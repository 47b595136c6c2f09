#pragma once

#include <umem/backend/level_zero/backend.hpp>
#include <umem/core.hpp>

static_assert(umem::detail::has_every_policy<umem::level_zero>);
