/*
 * kernel_table.h
 *		All kernels, for the LANES of the file that includes this.
 */
#ifndef ATTRIB_MIXTURE_KERNEL_TABLE_H
#define ATTRIB_MIXTURE_KERNEL_TABLE_H

#include "mixture/kernel_assess.h"
#include "mixture/kernel_score.h"
#include "mixture/kernel_sweep.h"

#define KERNEL_TABLE                                                                               \
	{                                                                                              \
		LANES, random_normal_floats, sweep_create, sweep_step, sweep_energy, sweep_assign,         \
			sweep_map, assessor_create, assess_block, stranger_chance, history_chances,            \
			mean_logistics                                                                         \
	}

#endif
