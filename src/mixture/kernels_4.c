/*
 * kernels_4.c
 *		The kernels for any CPU, and the choice of wider ones.
 */
#define LANES 4
#include "mixture/kernel_table.h"

const Kernels kernels_4 = KERNEL_TABLE;

const Kernels *
kernels_up_to(size_t lanes)
{
#if defined(__x86_64__) && !defined(__clang__)
	if (lanes >= 16 && __builtin_cpu_supports("x86-64-v4"))
		return &kernels_16;
	if (lanes >= 8 && __builtin_cpu_supports("x86-64-v3"))
		return &kernels_8;
#endif
	return &kernels_4;
}
