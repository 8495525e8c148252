#ifndef NO_KERNEL
extern "C" __global__ void answer(int* result) { *result = 42; }
#endif
