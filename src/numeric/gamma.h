/*
 * gamma.h
 *		The log of the gamma function and its first two derivatives, in vector code.
 */
#ifndef ATTRIB_NUMERIC_GAMMA_H
#define ATTRIB_NUMERIC_GAMMA_H

#include "base/compiler.h"

#define GAMMA_LARGEST 1e25

/* For x from 1e-150 to GAMMA_LARGEST, the errors are near 1e-14, absolute or relative. */
extern void gamma_functions(const double *x, size_t count, double *log_gamma, double *digamma,
							double *trigamma);

#endif
