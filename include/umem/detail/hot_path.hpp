#pragma once

/// Forces a fast path inline, except where that would only make an unoptimised build slower.
#if defined(__OPTIMIZE__)
#define UMEM_HOT [[gnu::always_inline]] inline
#define UMEM_HOT_LAMBDA __attribute__((always_inline))
#else
#define UMEM_HOT inline
#define UMEM_HOT_LAMBDA
#endif

/// The same for a member of a public type, whose definition may be compiled elsewhere.
#if defined(UMEM_SEPARATE_COMPILATION)
#define UMEM_HOT_MEMBER
#else
#define UMEM_HOT_MEMBER UMEM_HOT
#endif
