#pragma once

/// Forces a fast path inline, except where that would only make an unoptimised build slower.
#if defined(__OPTIMIZE__)
#define UMEM_HOT [[gnu::always_inline]] inline
#else
#define UMEM_HOT inline
#endif
