/*
 * kernel_sweep.h
 *		The log-likelihood and its gradient, with users side by side in float lanes.
 *
 * With l_ik the log-likelihood of user i in component k, g_ik its gradient in
 * beta, and r_ik proportional to pi_k exp(l_ik), the derivatives are
 *
 *		by z_i: sum_k r_ik F_k' g_ik		by mu_k: sum_i r_ik g_ik
 *		by log pi_k: sum_i r_ik				by F_k: sum_i r_ik g_ik z_i'
 *
 * A user with n rows costs K (3 p^2 / 2 + 2 n p) multiply-adds.  Four blocks go
 * through the triangular products together, so that each entry of F is loaded
 * once for four of them.  Nearly all of a fit's time is spent here.
 */
#ifndef ATTRIB_MIXTURE_KERNEL_SWEEP_H
#define ATTRIB_MIXTURE_KERNEL_SWEEP_H

#include "mixture/kernel_rows.h"

#define FOR_TILE(b) _Pragma("GCC unroll 4") for (size_t b = 0; b < TILE; b++) /* NOLINT */

typedef Lanes Tile[TILE];

struct Sweep
{
	const Cohort *cohort;
	MixtureShape shape;
	size_t tiles;
	Tile *z;
	Tile *momentum;
	Tile *pace;
	Tile *force;
	Tile *shares; /* for each tile and component: the chance that the user belongs to it */
	Tile *logs;   /* likewise: the log-likelihood if so */

	float *draw; /* with log pi */
	Lanes *sums; /* laid out as a draw */
	Tile *work;
	Tile *gradients;
	Tile *spread; /* one user's coefficients in all lanes of [j][0], and the gradient in [j][1] */
};

static void
random_normal_floats(Random *random, float *draws, size_t count)
{
	lanes_random_normals(random, (Lanes *) draws, count / LANES);
}

static Tile *
tiles_new(size_t count)
{
	return (Tile *) lanes_new(count * TILE);
}

static Sweep *
sweep_create(const Cohort *cohort, MixtureShape shape, UserStates states)
{
	Sweep *sweep = NEW(Sweep);
	size_t tiles = cohort->blocks / TILE;

	*sweep = (Sweep){.cohort = cohort,
					 .shape = shape,
					 .tiles = tiles,
					 .z = (Tile *) states.z,
					 .momentum = (Tile *) states.momentum,
					 .pace = (Tile *) states.pace,
					 .force = (Tile *) states.force,
					 .shares = tiles_new(tiles * shape.components),
					 .logs = tiles_new(tiles * shape.components),
					 .draw = NEW_ARRAY(float, draw_length(shape)),
					 .sums = lanes_new(draw_length(shape)),
					 .work = tiles_new(shape.width),
					 .gradients = tiles_new(shape.components * shape.width),
					 .spread = tiles_new(shape.width)};
	return sweep;
}

/* out = mu + F z */
static ALWAYS_INLINE void
transform(const float *component, size_t width, const Tile *z, Tile *out)
{
	const float *entry = component + AT_MEAN + width;

	for (size_t j = 0; j < width; j++)
	{
		Tile sum;

		FOR_TILE (b)
			sum[b] = lanes_of(component[AT_MEAN + j]);
		for (size_t l = 0; l <= j; l++, entry++)
			FOR_TILE (b)
				sum[b] += *entry * z[l][b];
		FOR_TILE (b)
			out[j][b] = sum[b];
	}
}

/* Takes `count` rows from `first` on.  `beta` and `gradient` point into arrays of Tiles. */
static ALWAYS_INLINE void
add_rows(const Lanes *rows, size_t first, size_t count, size_t width, const Lanes *beta,
		 Lanes *gradient, LogLikelihood *total)
{
	const Lanes *x = rows + first * (width + 1);
	Lanes eta[4];

#pragma GCC unroll 4
	for (size_t t = 0; t < count; t++)
		eta[t] = x[t * (width + 1)];
	for (size_t j = 0; j < width; j++)
#pragma GCC unroll 4
		for (size_t t = 0; t < count; t++)
			eta[t] += x[t * (width + 1) + 1 + j] * beta[j * TILE];
#pragma GCC unroll 4
	for (size_t t = 0; t < count; t++)
		eta[t] = log_likelihood_add(total, first + t, eta[t]);
	for (size_t j = 0; j < width; j++)
	{
		Lanes sum = gradient[j * TILE];

#pragma GCC unroll 4
		for (size_t t = 0; t < count; t++)
		{
			sum += x[t * (width + 1) + 1 + j] * eta[t];
			__builtin_prefetch(x + count * (width + 1) + j * count + t);
		}
		gradient[j * TILE] = sum;
	}
}

static ALWAYS_INLINE LogLikelihood
add_block(const Cohort *cohort, size_t block, const Lanes *beta, Lanes *gradient)
{
	const Lanes *rows = cohort_rows(cohort, block);
	size_t count = cohort_row_count(cohort, block);
	size_t width = cohort->width;
	LogLikelihood total = log_likelihood_start();
	size_t t = 0;

	for (size_t j = 0; j < width; j++)
		gradient[j * TILE] = lanes_of(0);
	for (; t + 4 <= count; t += 4)
		add_rows(rows, t, 4, width, beta, gradient, &total);
	if (count & 2)
		add_rows(rows, t, 2, width, beta, gradient, &total);
	if (count & 1)
		add_rows(rows, count - 1, 1, width, beta, gradient, &total);
	return total;
}

/* The same for a block whose users are spread, one user after the other. */
static __attribute__((noinline)) LogLikelihood
add_spread_block(const Sweep *sweep, size_t block, const Lanes *beta, Lanes *gradient)
{
	const Cohort *cohort = sweep->cohort;
	LogLikelihood total = log_likelihood_start();
	Tile *own = sweep->spread;

	for (size_t j = 0; j < cohort->width; j++)
		gradient[j * TILE] = lanes_of(0);
	for (size_t lane = 0; lane < LANES && block * LANES + lane < cohort->spread; lane++)
	{
		for (size_t j = 0; j < cohort->width; j++)
			own[j][0] = lanes_of(beta[j * TILE][lane]);

		LogLikelihood user =
			add_block(cohort, cohort->blocks + block * LANES + lane, &own[0][0], &own[0][1]);

		total.sum[lane] = (float) lanes_sum(log_likelihood_total(&user));
		for (size_t j = 0; j < cohort->width; j++)
			gradient[j * TILE][lane] = (float) lanes_sum(own[j][1]);
	}
	return total;
}

/* Fills `shares` from `logs`, and returns the log-likelihood with the component summed out. */
static ALWAYS_INLINE Lanes
weigh_components(const Sweep *sweep, const Tile *logs, Tile *shares, size_t b)
{
	size_t components = sweep->shape.components;
	Lanes top = lanes_of(-INFINITY);
	Lanes sum = {0};

	for (size_t k = 0; k < components; k++)
	{
		shares[k][b] = logs[k][b] + sweep->draw[k * component_length(sweep->shape) + AT_SIZE];
		top = lanes_max(top, shares[k][b]);
	}
	for (size_t k = 0; k < components; k++)
		sum += shares[k][b] = lanes_exp(shares[k][b] - top);

	Lanes inverse = 1 / sum;

	for (size_t k = 0; k < components; k++)
		shares[k][b] *= inverse;
	return top + lanes_log(sum);
}

static ALWAYS_INLINE Lanes
tile_sum(const Tile tile)
{
	return (tile[0] + tile[1]) + (tile[2] + tile[3]);
}

/* Adds g to the sums for mu, g z' to those for F and, if `pulls`, F' g to `pull`. */
static ALWAYS_INLINE void
add_products(const float *component, size_t width, const Tile *g, const Tile *z, Lanes *sums,
			 Tile *pull, bool pulls)
{
	for (size_t l = 0; l < width; l++)
	{
		size_t at = AT_MEAN + width + triangle_diagonal(l);
		Tile column, pulled;

		FOR_TILE (b)
		{
			column[b] = z[l][b];
			pulled[b] = pulls ? pull[l][b] : lanes_of(0);
		}
		sums[AT_MEAN + l] += tile_sum(g[l]);
		for (size_t j = l; j < width; at += ++j)
		{
			Lanes sum = sums[at];

			FOR_TILE (b)
			{
				sum += g[j][b] * column[b];
				if (pulls)
					pulled[b] += component[at] * g[j][b];
			}
			sums[at] = sum;
		}
		if (pulls)
			FOR_TILE (b)
				pull[l][b] = pulled[b];
	}
}

/* Leaves the derivatives by z in sweep->work. */
static ALWAYS_INLINE double
differentiate_tile(Sweep *sweep, size_t tile, StepKind kind)
{
	MixtureShape shape = sweep->shape;
	size_t width = shape.width, length = component_length(shape);
	const Tile *z = sweep->z + tile * width;
	Tile *logs = sweep->logs + tile * shape.components;
	Tile *shares = sweep->shares + tile * shape.components;
	Tile total = {0};

	for (size_t k = 0; k < shape.components; k++)
	{
		transform(sweep->draw + k * length, width, z, sweep->work);
		for (size_t b = 0; b < TILE; b++)
		{
			size_t block = tile * TILE + b;
			Lanes *beta = &sweep->work[0][b], *gradient = &sweep->gradients[k * width][b];
			LogLikelihood rows = UNLIKELY(block * LANES < sweep->cohort->spread)
									 ? add_spread_block(sweep, block, beta, gradient)
									 : add_block(sweep->cohort, block, beta, gradient);

			if (shape.components > 1 || kind != INNER_STEP)
				total[b] = logs[k][b] = log_likelihood_total(&rows);
		}
	}
	if (shape.components > 1 || kind == LAST_STEP)
		for (size_t b = 0; b < TILE; b++)
			total[b] = weigh_components(sweep, logs, shares, b);
	for (size_t j = 0; j < width; j++)
		FOR_TILE (b)
			sweep->work[j][b] = lanes_of(0);
	for (size_t k = 0; k < shape.components; k++)
	{
		Tile *g = sweep->gradients + k * width;

		if (shape.components > 1)
		{
			sweep->sums[k * length + AT_SIZE] += tile_sum(shares[k]);
			for (size_t j = 0; j < width; j++)
				FOR_TILE (b)
					g[j][b] *= shares[k][b];
		}
		add_products(sweep->draw + k * length, width, g, z, sweep->sums + k * length, sweep->work,
					 true);
	}
	return kind == INNER_STEP ? 0 : lanes_sum(tile_sum(total));
}

/*
 * With a half kick t, a move of 2 t / (1 + t^2) makes the step an exact
 * rotation where there are no data, so the prior of z adds no error.
 */
static ALWAYS_INLINE double
step_tile(Sweep *sweep, size_t tile, StepKind kind, float step_size)
{
	size_t width = sweep->shape.width;
	Tile *z = sweep->z + tile * width;
	Tile *momentum = sweep->momentum + tile * width;
	Tile kick, move, force;

	FOR_TILE (b)
	{
		Lanes half = sweep->pace[tile][b] * (step_size / 2);

		move[b] = 2 * half / (1 + half * half);
		kick[b] = half * (kind == INNER_STEP ? 2.0F : 1.0F);
	}
	if (kind != FIRST_STEP)
		for (size_t j = 0; j < width; j++)
			FOR_TILE (b)
				z[j][b] += move[b] * momentum[j][b];

	double log_likelihood = differentiate_tile(sweep, tile, kind);

	FOR_TILE (b)
		force[b] = lanes_of(0);
	for (size_t j = 0; j < width; j++)
		FOR_TILE (b)
		{
			momentum[j][b] += kick[b] * (sweep->work[j][b] - z[j][b]);
			force[b] += sweep->work[j][b] * sweep->work[j][b];
		}
	FOR_TILE (b)
		sweep->force[tile][b] += force[b];
	return log_likelihood;
}

static ALWAYS_INLINE void
begin_pass(Sweep *sweep, const double *draw)
{
	size_t length = draw_length(sweep->shape);

	memset(sweep->sums, 0, length * sizeof(Lanes));
	for (size_t i = 0; draw && i < length; i++)
		sweep->draw[i] = (float) draw[i];
	host_check_interrupts();
}

static ALWAYS_INLINE void
end_pass(const Sweep *sweep, double *sums)
{
	for (size_t i = 0; i < draw_length(sweep->shape); i++)
		sums[i] = lanes_sum(sweep->sums[i]);
}

static double
sweep_step(Sweep *sweep, const double *draw, StepKind kind, double step_size, double *gradient)
{
	MixtureShape shape = sweep->shape;
	size_t length = component_length(shape);
	double log_likelihood = 0;

	begin_pass(sweep, draw);
	for (size_t k = 0; k < shape.components; k++)
		sweep->draw[k * length + AT_SIZE] = (float) log(draw[k * length + AT_SIZE]);
	for (size_t tile = 0; tile < sweep->tiles; tile++)
		log_likelihood += step_tile(sweep, tile, kind, (float) step_size);
	end_pass(sweep, gradient);

	/* A lane without a user has the shares pi. */
	size_t lanes = sweep->cohort->blocks * LANES;

	for (size_t k = 0; k < shape.components; k++)
		gradient[k * length + AT_SIZE] +=
			(shape.components == 1 ? (double) lanes : 0) -
			(double) (lanes - sweep->cohort->users) * draw[k * length + AT_SIZE];
	return log_likelihood;
}

static double
sweep_energy(const Sweep *sweep)
{
	size_t width = sweep->shape.width;
	double energy = 0;

	for (size_t tile = 0; tile < sweep->tiles; tile++)
	{
		Tile sum = {0};

		for (size_t j = tile * width; j < (tile + 1) * width; j++)
			FOR_TILE (b)
				sum[b] +=
					sweep->z[j][b] * sweep->z[j][b] + sweep->momentum[j][b] * sweep->momentum[j][b];
		energy += lanes_sum(tile_sum(sum)) / 2;
	}
	return energy;
}

/* Replaces the shares by 0 or 1.  Lanes without a user join no component. */
static ALWAYS_INLINE void
draw_components(const Sweep *sweep, size_t block, Tile *shares, Random *random)
{
	const Lanes lane = __builtin_convertvector(lane_numbers(), Lanes);
	const Lanes none = {0};
	size_t b = block % TILE, last = sweep->shape.components - 1;
	Lanes left = lanes_uniform_from(lanes_random_bits(random));
	Lanes unassigned = lanes_if_negative(
		lane - (float) ((double) sweep->cohort->users - (double) (block * LANES)), none + 1, none);

	for (size_t k = 0; k < last; k++)
	{
		left -= shares[k][b];
		shares[k][b] = lanes_if_negative(left, unassigned, none);
		unassigned -= shares[k][b];
	}
	shares[last][b] = unassigned;
}

static double
sweep_assign(Sweep *sweep, Random *random, double *sums)
{
	MixtureShape shape = sweep->shape;
	double log_likelihood = 0;

	begin_pass(sweep, NULL);
	for (size_t tile = 0; tile < sweep->tiles; tile++)
	{
		const Tile *z = sweep->z + tile * shape.width;
		Tile *members = sweep->shares + tile * shape.components;
		Lanes total = {0};

		for (size_t b = 0; b < TILE; b++)
			draw_components(sweep, tile * TILE + b, members, random);
		for (size_t k = 0; k < shape.components; k++)
		{
			Lanes *component_sums = sweep->sums + k * component_length(shape);

			FOR_TILE (b)
				total += members[k][b] * sweep->logs[tile * shape.components + k][b];
			for (size_t j = 0; j < shape.width; j++)
				FOR_TILE (b)
					sweep->work[j][b] = members[k][b] * z[j][b];
			component_sums[AT_SIZE] += tile_sum(members[k]);
			add_products(NULL, shape.width, sweep->work, z, component_sums, NULL, false);
		}
		log_likelihood += lanes_sum(total);
	}
	end_pass(sweep, sums);
	return log_likelihood;
}

static void
sweep_map(Sweep *sweep, const double *maps)
{
	MixtureShape shape = sweep->shape;

	begin_pass(sweep, maps);
	for (size_t tile = 0; tile < sweep->tiles; tile++)
		for (size_t k = 0; k < shape.components; k++)
		{
			Tile *z = sweep->z + tile * shape.width;
			const Lanes *members = sweep->shares[tile * shape.components + k];

			transform(sweep->draw + k * component_length(shape), shape.width, z, sweep->work);
			for (size_t j = 0; j < shape.width; j++)
				FOR_TILE (b)
					z[j][b] = lanes_if_negative(0.5F - members[b], sweep->work[j][b], z[j][b]);
		}
}

#endif
