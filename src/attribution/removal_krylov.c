/*
 * removal_krylov.c
 *		Every group's loss by BiCGSTAB (van der Vorst, 1992).
 *
 * A crawler that goes to and fro a million times makes plain sweeps as slow, but
 * adds only a few small eigenvalues, which a Krylov method soon removes.  A sweep
 * is the map u -> T u + b, so it serves as the product and as the preconditioner.
 * On any chain it needs fewer sweeps, but adds many passes over the states.
 *
 * If a sweep changes u by d, the loss is then off by at most the sum of
 * visits[t] |d[t]|, times the most that a walk can expect to win.
 */
#include "attribution/sweep.h"

/* Rounding in the busiest states keeps this bound from reaching that of plain sweeps. */
#define TOLERANCE 1e-10

#define STEPS_PER_RESTART 16

typedef struct Lanes
{
	double of[SWEEP_LANES];
} Lanes;

typedef struct Krylov
{
	const Sweeping *job;
	uint32_t first;
	double *u;
	double *r; /* the residual */
	double *shadow;
	double *p;
	double *v;
	double *t;
} Krylov;

VECTORIZED static Lanes
dot(size_t n, const double *x, const double *y)
{
	Lanes sum = {0};

	for (size_t i = 0; i < n * SWEEP_LANES; i += SWEEP_LANES)
#pragma omp simd
		for (size_t lane = 0; lane < SWEEP_LANES; lane++)
			sum.of[lane] += x[i + lane] * y[i + lane];
	return sum;
}

/* to = x + sign factor y */
VECTORIZED static void
combine(size_t n, double *to, const double *x, double sign, Lanes factor, const double *y)
{
	for (size_t i = 0; i < n * SWEEP_LANES; i += SWEEP_LANES)
#pragma omp simd
		for (size_t lane = 0; lane < SWEEP_LANES; lane++)
			to[i + lane] = x[i + lane] + sign * factor.of[lane] * y[i + lane];
}

/* A lane that has converged or broken down stands still until the next restart. */
static Lanes
ratio(Lanes a, Lanes b)
{
	for (size_t lane = 0; lane < SWEEP_LANES; lane++)
		a.of[lane] = isfinite(a.of[lane] / b.of[lane]) ? a.of[lane] / b.of[lane] : 0;
	return a;
}

/* to = sign (sweep of x - x): the residual if states are held at 1, and (I - T) x if at 0. */
static void
sweep_change(const Krylov *solver, const double *x, double held, double sign, double *to)
{
	size_t count = solver->job->n * SWEEP_LANES;

	memcpy(to, x, count * sizeof *x);
	sweep(solver->job, solver->first, held, to);
#pragma omp simd
	for (size_t i = 0; i < count; i++)
		to[i] = sign * (to[i] - x[i]);
}

/* No ending pays more for each journey that stops there. */
static Stakes
largest_stakes(const Sweeping *job)
{
	Stakes largest = {0};

	for (const Stakes *at = job->stakes; at < job->stakes + job->n; at++)
		for (Stake stake = 0; stake < STAKE_COUNT && at->of[STAKE_CONVERSIONS] > 0; stake++)
			largest.of[stake] = fmax(largest.of[stake], at->of[stake] / at->of[STAKE_CONVERSIONS]);
	return largest;
}

/* Fills in the losses. */
static bool
is_residual_small(const Krylov *solver, Stakes *lost)
{
	const Sweeping *job = solver->job;
	Stakes largest = largest_stakes(job);
	Lanes flow = {0};
	bool converged = true;

	for (size_t i = 0; i < job->n * SWEEP_LANES; i++)
	{
		flow.of[i % SWEEP_LANES] += job->visits[i / SWEEP_LANES] * fabs(solver->r[i]);
		solver->t[i] = solver->u[i] + solver->r[i];
	}
	sweep_losses(job, solver->first, solver->t, lost);
	for (size_t lane = 0; lane < LESSER(SWEEP_LANES, job->group_count - solver->first); lane++)
	{
		Stakes bound = largest;

		for (Stake stake = 0; stake < STAKE_COUNT; stake++)
			bound.of[stake] *= flow.of[lane];
		converged &= is_within_bound(lost[solver->first + lane], bound, TOLERANCE,
									 job->reachable[solver->first + lane]);
	}
	return converged;
}

/* The residual that steps carry along drifts, so only that of a sweep can tell. */
static bool
has_converged(const Krylov *solver, Stakes *lost)
{
	sweep_change(solver, solver->u, 1, 1, solver->r);
	return is_residual_small(solver, lost);
}

static void
take_steps(const Krylov *solver, Stakes *lost)
{
	size_t n = solver->job->n;
	Lanes rho = dot(n, solver->r, solver->r);

	memcpy(solver->shadow, solver->r, n * sizeof(Lanes));
	memcpy(solver->p, solver->r, n * sizeof(Lanes));
	for (int step = 0; step < STEPS_PER_RESTART; step++)
	{
		sweep_change(solver, solver->p, 0, -1, solver->v);

		Lanes along = dot(n, solver->shadow, solver->v);
		Lanes alpha = ratio(rho, along);

		combine(n, solver->u, solver->u, 1, alpha, solver->p);
		combine(n, solver->r, solver->r, -1, alpha, solver->v);
		sweep_change(solver, solver->r, 0, -1, solver->t);

		Lanes omega = ratio(dot(n, solver->t, solver->r), dot(n, solver->t, solver->t));

		combine(n, solver->u, solver->u, 1, omega, solver->r);
		combine(n, solver->r, solver->r, -1, omega, solver->t);
		if (is_residual_small(solver, lost))
			return;
		rho = dot(n, solver->shadow, solver->r);
		combine(n, solver->p, solver->p, -1, omega, solver->v);
		combine(n, solver->p, solver->r, 1, ratio(ratio(rho, along), omega), solver->p);
	}
}

bool
solve_by_krylov(const Sweeping *job, size_t most_sweeps, Stakes *lost)
{
	Krylov solver = {job,
					 0,
					 sweep_vector(job),
					 sweep_vector(job),
					 sweep_vector(job),
					 sweep_vector(job),
					 sweep_vector(job),
					 sweep_vector(job)};

	for (; solver.first < job->group_count; solver.first += SWEEP_LANES)
	{
		memset(solver.u, 0, job->n * sizeof(Lanes));
		for (size_t sweeps = 0; !has_converged(&solver, lost); sweeps += 2 * STEPS_PER_RESTART)
		{
			if (sweeps >= most_sweeps)
				return false;
			take_steps(&solver, lost);
		}
	}
	return true;
}
