/*
 * kernels_16.c
 *		The kernels for AVX-512.  The target comes first, so that all that it inlines has it.
 */
#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC target("arch=x86-64-v4")
#define LANES 16
#include "mixture/kernel_table.h"

const Kernels kernels_16 = KERNEL_TABLE;
#endif
