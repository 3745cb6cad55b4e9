"""The only home of LLVM, of Numba's internals and of the choice of device."""
