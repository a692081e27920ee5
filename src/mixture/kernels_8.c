/*
 * kernels_8.c
 *		The kernels for AVX2.  The target comes first, so that all that it inlines has it.
 */
#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC target("arch=x86-64-v3")
#define LANES 8
#include "mixture/kernel_table.h"

const Kernels kernels_8 = KERNEL_TABLE;
#endif
