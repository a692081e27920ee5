/*
 * lanes.c
 *		Normal draws in vector lanes.
 */
#include "numeric/lanes.h"

/* The angle is twice one within 45 degrees, where short series do, and perhaps mirrored. */
VECTORIZED void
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
