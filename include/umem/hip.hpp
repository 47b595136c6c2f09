#pragma once

#include <umem/backend/hip/backend.hpp>
#include <umem/core.hpp>

static_assert(umem::detail::has_every_policy<umem::hip>);
