/*
 * diagnostics_test.c
 *		R-hat and ESS against R's posterior package, and the continuous variates.
 */
#include "check.h"

#include "base/sort.h"
#include "bayes/posterior.h"
#include "numeric/distributions.h"
#include "numeric/random.h"

typedef struct Case
{
	size_t chains;
	size_t length;
	double memory; /* the autocorrelation */
	double shift;  /* from one chain to the next */
	double grain;  /* if not 0, values are rounded down to it, which makes ties */
	DrawSummary from_r;
} Case;

/* From mean, sd, rhat, ess_bulk and ess_tail of posterior 1.4.0, on the draws of draws_of(). */
static const Case cases[] = {
	{4,
	 1000,
	 0,
	 0,
	 0,
	 {-0.000329430154329, 0.286438888765, 1.00039444932, 4009.49822745, 3929.76444029}},
	{4,
	 501,
	 0.9,
	 0,
	 0,
	 {0.0146830027103, 0.646361465902, 1.03607495522, 113.348159206, 216.850299992}},
	{3,
	 400,
	 0.5,
	 0.2,
	 0,
	 {0.191422740146, 0.362161672905, 1.14394821889, 16.2011686763, 89.8190169663}},
	{4,
	 300,
	 -0.7,
	 0,
	 0,
	 {-0.00282475171187, 0.382112369646, 1.00217658764, 3695.01749526, 913.605323082}},
	{2, 250, 0.6, 0, 0.1, {-0.568, 3.55283284753, 1.01486438321, 132.041752797, 260.938627781}},
	{1,
	 40,
	 0.99,
	 0,
	 0,
	 {-0.887968389993, 0.474029903824, 0.986173615068, 15.1891973731, 16.6812993854}},
};

/* Lehmer's generator needs no more than doubles, so R can make the same draws. */
static Draws
draws_of(const Case *c)
{
	double *values = NEW_ARRAY(double, c->chains * c->length);
	uint64_t state = 1;

	for (size_t chain = 0; chain < c->chains; chain++)
	{
		double x = 0;

		for (size_t i = 0; i < c->length; i++)
		{
			state = state * 16807 % 2147483647;
			x = c->memory * x + ((double) state / 2147483647 - 0.5);

			double value = x + c->shift * (double) chain;

			values[chain * c->length + i] = c->grain > 0 ? floor(value / c->grain) : value;
		}
	}
	return (Draws){values, c->chains, c->length};
}

static void
test_against_r(void)
{
	for (const Case *c = cases; c < cases + COUNT_OF(cases); c++)
	{
		DrawSummary have = summarize_draws(draws_of(c));

		check_near(have.mean, c->from_r.mean, 1e-9, "the mean equals R's");
		check_near(have.sd, c->from_r.sd, 1e-9, "the sd equals R's");
		check_near(have.rhat, c->from_r.rhat, 1e-9, "R-hat equals R's");
		check_near(have.ess, c->from_r.ess, 1e-9, "the bulk ESS equals R's");
		check_near(have.ess_tail, c->from_r.ess_tail, 1e-9, "the tail ESS equals R's");
		check((convergence_shortfall(have, GOOD_ESS) <= 1) ==
				  (c->from_r.rhat < 1.01 && c->from_r.ess >= 400 && c->from_r.ess_tail >= 400),
			  "the verdict follows from them");
	}
}

static void
test_stuck_chains(void)
{
	Draws draws = draws_of(&cases[0]);

	for (size_t stuck = 1; stuck <= draws.chains; stuck += 3)
	{
		memset((double *) draws.values, 0, stuck * draws.length * sizeof(double));

		DrawSummary summary = summarize_draws(draws);

		check(isnan(summary.rhat) && isnan(summary.ess) && isnan(summary.ess_tail),
			  "stuck chains have no R-hat or ESS");
		check(convergence_shortfall(summary, GOOD_ESS) > 1, "and have not converged");
	}
}

static void
test_interval(void)
{
	Bounds interval = central_interval((double[]){5, 1, 4, 2, 3}, 5, 0.75);

	check(interval.low == 1.5 && interval.high == 4.5, "an interval interpolates between draws");
}

static void
report_kept_model(void *allowed)
{
	report_unconverged(true, *(bool *) allowed, "Detail.", "Hint.");
}

static void
test_unconverged_rule(void)
{
	ProblemKind kind;
	int before = test_warning_count;

	check(raises(report_kept_model, &(bool){false}, &kind) && kind == PROBLEM_PAST_LIMIT,
		  "an unconverged model is an error");
	check(!raises(report_kept_model, &(bool){true}, &kind) && test_warning_count > before,
		  "unless it is allowed, and then a warning");
}

#define SAMPLE_SIZE 40001

/* Kolmogorov's distance exceeds 1.95 / sqrt(n) in one sample of a thousand. */
static void
check_distribution(double *sample, double (*tail)(double, double), double df, const char *name)
{
	double distance = 0;

	sort_doubles(sample, SAMPLE_SIZE);
	for (size_t i = 0; i < SAMPLE_SIZE; i++)
		distance = fmax(distance, fabs(1 - tail(sample[i], df) - ((double) i + 0.5) / SAMPLE_SIZE));
	check(distance < 1.95 / sqrt(SAMPLE_SIZE), name);
}

static void
test_variates(void)
{
	static const double degrees[] = {0.4, 1, 2, 7, 500};
	Random random = random_stream(1, 0);
	double *sample = NEW_ARRAY(double, SAMPLE_SIZE);

	random_normals(&random, sample, SAMPLE_SIZE);
	check_distribution(sample, t_tail, INFINITY, "normal draws have their distribution");
	for (size_t d = 0; d < COUNT_OF(degrees); d++)
	{
		for (size_t i = 0; i < SAMPLE_SIZE; i++)
			sample[i] = random_chi_square(&random, degrees[d]);
		check_distribution(sample, chi_square_tail, degrees[d], "and so have chi-square draws");
	}
}

int
main(void)
{
	test_against_r();
	test_stuck_chains();
	test_interval();
	test_unconverged_rule();
	test_variates();
	return checks_done();
}
