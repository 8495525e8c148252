/* A program without a C library, which calls one function of a library. */
int numbers[64];
int helper(void);

#ifdef LIBRARY
int helper(void) { return numbers[1]; }
#else
int main(void) {
  for (int i = 0; i < 64; ++i) numbers[i] *= numbers[i];
  return helper();
}
#endif
