executable('umem-lost-store', 'lost_store.cpp', dependencies: [umem_compiled['opencl'], support_dep])
executable('umem-solver', 'solver/main.cpp', dependencies: [umem_compiled['opencl'], support_dep])
