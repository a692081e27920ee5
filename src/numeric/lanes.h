/*
 * lanes.h
 *		Floats side by side, with exp, log and random draws of them.
 *
 * Define LANES first, as the floats in a vector of the CPU that the file is
 * compiled for.  These are inlined, unlike libmvec's.  exp and log are right to
 * about 2e-7.
 */
#ifndef ATTRIB_NUMERIC_LANES_H
#define ATTRIB_NUMERIC_LANES_H

#include <math.h>

#include "numeric/floats.h"
#include "numeric/random.h"

#define LANE_VECTOR __attribute__((vector_size(LANES * 4), aligned(4), may_alias))

typedef float Lanes LANE_VECTOR;
typedef int32_t IntLanes LANE_VECTOR;
typedef uint32_t BitLanes LANE_VECTOR;

#define SIGN_BIT UINT32_C(0x80000000)

static inline Lanes *
lanes_new(size_t count)
{
	return (Lanes *) aligned_floats(count * LANES);
}

/* 0, 1, 2, ... */
static ALWAYS_INLINE IntLanes
lane_numbers(void)
{
	static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

	return *(const IntLanes *) numbers;
}

static ALWAYS_INLINE Lanes
lanes_of(float value)
{
	return value - (Lanes){0};
}

static ALWAYS_INLINE double
lanes_sum(Lanes x)
{
	double sum = 0;

#pragma omp simd reduction(+ : sum)
	for (int lane = 0; lane < LANES; lane++)
		sum += x[lane];
	return sum;
}

/* Two sums hide some of the latency of an addition. */
static ALWAYS_INLINE Lanes
lanes_dot(const Lanes *a, const Lanes *b, size_t count)
{
	Lanes even = {0}, odd = {0};

	for (size_t i = 0; i + 1 < count; i += 2)
	{
		even += a[i] * b[i];
		odd += a[i + 1] * b[i + 1];
	}
	if (count % 2 == 1)
		even += a[count - 1] * b[count - 1];
	return even + odd;
}

/* to += factor * from */
static ALWAYS_INLINE void
lanes_add_scaled(Lanes *to, Lanes factor, const Lanes *from, size_t count)
{
	for (size_t i = 0; i < count; i++)
		to[i] += factor * from[i];
}

/* `a` where the sign bit of `test` is set, and else `b`. */
static ALWAYS_INLINE Lanes
lanes_if_negative(Lanes test, Lanes a, Lanes b)
{
	IntLanes mask = (IntLanes) test >> 31;

	return (Lanes) ((mask & (IntLanes) a) | (~mask & (IntLanes) b));
}

static ALWAYS_INLINE Lanes
lanes_max(Lanes a, Lanes b)
{
	return lanes_if_negative(a - b, b, a);
}

static ALWAYS_INLINE Lanes
lanes_min(Lanes a, Lanes b)
{
	return lanes_if_negative(a - b, a, b);
}

static ALWAYS_INLINE Lanes
lanes_abs(Lanes x)
{
	return (Lanes) ((BitLanes) x & ~SIGN_BIT);
}

static ALWAYS_INLINE Lanes
lanes_sqrt(Lanes x)
{
	float roots[LANES];

	*(Lanes *) roots = x;
#pragma omp simd
	for (int lane = 0; lane < LANES; lane++)
		roots[lane] = sqrtf(roots[lane]);
	return *(Lanes *) roots;
}

/* For x up to 80.  It never falls below exp(-30), which keeps products clear of slow subnormals. */
static ALWAYS_INLINE Lanes
lanes_exp(Lanes x)
{
	const float rounder = 0x1.8p23F;

	x = lanes_max(x, lanes_of(-30));

	Lanes shifted = x * (float) M_LOG2E + rounder;
	Lanes r = x - (shifted - rounder) * (float) M_LN2;
	Lanes series = r * (1.0F / 720) + 1.0F / 120;

	series = (((series * r + 1.0F / 24) * r + 1.0F / 6) * r + 0.5F) * r;
	return (Lanes) ((BitLanes) ((series + 1) * r + 1) + ((BitLanes) shifted << 23));
}

/* For positive, normal x.  With x = 2^n m and m near 1, log m = 2 artanh((m - 1) / (m + 1)). */
static ALWAYS_INLINE Lanes
lanes_log(Lanes x)
{
	IntLanes n = (IntLanes) ((BitLanes) x - (BitLanes) lanes_of((float) M_SQRT1_2)) >> 23;
	Lanes m = (Lanes) ((BitLanes) x - ((BitLanes) n << 23));
	Lanes s = (m - 1) / (m + 1);
	Lanes q = s * s;

	return __builtin_convertvector(n, Lanes) * (float) M_LN2 +
		   s * ((((q * (2.0F / 9) + 2.0F / 7) * q + 2.0F / 5) * q + 2.0F / 3) * q + 2);
}

/* log(exp(a) + exp(b)) */
static ALWAYS_INLINE Lanes
lanes_log_sum(Lanes a, Lanes b)
{
	return lanes_max(a, b) + lanes_log(1 + lanes_exp(-lanes_abs(a - b)));
}

/* sigma(x) = 1 / (1 + exp(-x)), given small = exp(-|x|). */
static ALWAYS_INLINE Lanes
lanes_logistic_from(Lanes x, Lanes small)
{
	return lanes_if_negative(x, small, lanes_of(1)) / (1 + small);
}

static ALWAYS_INLINE Lanes
lanes_logistic(Lanes x)
{
	return lanes_logistic_from(x, lanes_exp(-lanes_abs(x)));
}

static ALWAYS_INLINE BitLanes
lanes_random_bits(Random *random)
{
	uint64_t key = random_bits(random);
	BitLanes x = (BitLanes) lane_numbers() * 0x9E3779B9U + (uint32_t) key;

	x = (x ^ x >> 16) * 0x7FEB352DU + (uint32_t) (key >> 32);
	x = (x ^ x >> 15) * 0x846CA68BU;
	return x ^ x >> 16;
}

/* Above 0, and at most 1.  It leaves the lowest bit for another use. */
static ALWAYS_INLINE Lanes
lanes_uniform_from(BitLanes bits)
{
	return (__builtin_convertvector((IntLanes) (bits >> 1), Lanes) + 0.5F) * 0x1p-31F;
}

/*
 * Standard normal draws, by Box and Muller's method.  The angle is twice one
 * within 45 degrees, where short series do, and perhaps mirrored.
 */
static inline void
lanes_random_normals(Random *random, Lanes *draws, size_t count)
{
	Random stream = *random;

	for (size_t i = 0; i < count; i += 2)
	{
		Lanes radius = lanes_sqrt(-2 * lanes_log(lanes_uniform_from(lanes_random_bits(&stream))));
		BitLanes bits = lanes_random_bits(&stream);
		Lanes a = (lanes_uniform_from(bits) - 0.5F) * (float) M_PI_2;
		Lanes q = a * a;
		Lanes sine = a * (((q * (-1.0F / 5040) + 1.0F / 120) * q - 1.0F / 6) * q + 1);
		Lanes cosine = (((q * (1.0F / 40320) - 1.0F / 720) * q + 1.0F / 24) * q - 0.5F) * q + 1;

		draws[i] = radius * 2 * sine * cosine;
		if (i + 1 < count)
			draws[i + 1] = (Lanes) ((BitLanes) (radius * (1 - 2 * sine * sine)) ^ bits << 31);
	}
	*random = stream;
}

#endif
