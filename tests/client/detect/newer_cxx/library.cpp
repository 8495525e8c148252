// Plays a libstdc++ that has a function which the system's lacks.
extern "C" __attribute__((visibility("default"))) void newer_function() {}
