// The tests' kernels. This compiles as OpenCL C, and as HIP or CUDA with no headers: at run time,
// or with clang.

#ifdef __OPENCL_C_VERSION__
#define KERNEL kernel void
#define GLOBAL global
#define WORK_ITEM get_global_id(0)
#else
#define KERNEL extern "C" __attribute__((global)) void
#define GLOBAL
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define WORK_ITEM (blockIdx.x * blockDim.x + threadIdx.x)
#elif defined(__NVPTX__)
#define WORK_ITEM                                                                                  \
    (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x())
#else
#define WORK_ITEM                                                                                  \
    (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +                     \
     __builtin_amdgcn_workitem_id_x())
#endif
#endif

// Adds `amount` to each value.
KERNEL add(GLOBAL int* values, int amount) {
    values[WORK_ITEM] += amount;
}

// Writes down the value that it sees.
KERNEL note(GLOBAL const int* value, GLOBAL int* notes, int place) {
    notes[place] = *value;
}

// The same, and then adds `amount` to it.
KERNEL note_and_add(GLOBAL int* value, GLOBAL int* notes, int place, int amount) {
    notes[place] = *value;
    *value += amount;
}

// Sets each byte to that of `from` plus `amount`. The two are the same bytes, or do not overlap.
KERNEL carry(GLOBAL unsigned char* to, GLOBAL const unsigned char* from, int bytes, int amount) {
    for (int at = 0; at < bytes; ++at) {
        to[at] = (unsigned char)(from[at] + amount);
    }
}

// The same, with addresses that the driver cannot tell from numbers.
KERNEL carry_at(unsigned long to, unsigned long from, int bytes, int amount) {
    for (int at = 0; at < bytes; ++at) {
        ((GLOBAL unsigned char*)to)[at] =
            (unsigned char)(((GLOBAL const unsigned char*)from)[at] + amount);
    }
}

typedef struct {
    unsigned long next;
    long value;
} node;

// Follows a list, doubles each value, and sums the old ones.
KERNEL walk(GLOBAL node* first, GLOBAL long* sum) {
    *sum = 0;
    for (GLOBAL node* at = first; at; at = (GLOBAL node*)at->next) {
        *sum += at->value;
        at->value *= 2;
    }
}

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define LOAD(ball) *(volatile int*)(ball)
#define INCREMENT(ball) atomicAdd_system(ball, 1)
#elif !defined(__OPENCL_C_VERSION__)
#define LOAD(ball) *(volatile int*)(ball)
#define INCREMENT(ball) __atomic_fetch_add(ball, 1, __ATOMIC_RELAXED)
#elif __OPENCL_C_VERSION__ >= 200
#ifdef __opencl_c_atomic_scope_all_devices
#define SCOPE memory_scope_all_svm_devices
#else
#define SCOPE memory_scope_device
#endif
#define LOAD(ball) atomic_load_explicit((GLOBAL atomic_int*)(ball), memory_order_relaxed, SCOPE)
#define INCREMENT(ball)                                                                            \
    atomic_fetch_add_explicit((GLOBAL atomic_int*)(ball), 1, memory_order_relaxed, SCOPE)
#endif

#ifdef LOAD
// Answers each odd number with the next even one, until it sees a negative one.
KERNEL answer(GLOBAL int* ball) {
    int seen;
    while ((seen = LOAD(ball)) >= 0) {
        if (seen % 2 == 1) {
            INCREMENT(ball);
        }
    }
}
#endif
