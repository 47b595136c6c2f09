// What HIP's tests need beside support/kernels/kernels.cl, which comes before this text.

// Keeps its stream busy until the host sets the flag. It gives up after some tens of seconds and
// says so, so that a fault fails a test instead of hanging the card.
KERNEL gate(volatile int* flag) {
    for (int polls = 0; *flag == 0; ++polls) {
        if (polls == 1 << 24) {
            *flag = -1;
        }
    }
}

KERNEL store(int* target, int value) {
    *target = value;
}
