/*
 * mixture_test.c
 *		The mixture logit's arithmetic, against doubles, differences and numerical integration.
 */
#include "check.h"

#define LANES 4

#include "bayes/diagnostics.h"
#include "mixture/population.h"
#include "mixture/relabel.h"
#include "mixture/score.h"
#include "numeric/lanes.h"
#include "numeric/vector.h"

#define WIDTH 3
#define USERS 21

static const Kernels *kernels;

static double
logistic(double x)
{
	return 1 / (1 + exp(-x));
}

static void
test_lanes(void)
{
	double exp_error = 0, log_error = 0, moments[5] = {0}, cross = 0;
	size_t count = 320000;
	float *z = aligned_floats(count);
	Random random = random_stream(1, 0);

	for (int i = -2900; i < 800; i += 7)
	{
		float x = (float) i / 100, y = expf(x);

		exp_error = fmax(exp_error, fabs(lanes_exp(lanes_of(x))[3] / exp((double) x) - 1));
		log_error =
			fmax(log_error, fabs(lanes_log(lanes_of(y))[3] - log((double) y)) / (1 + fabsf(x)));
	}
	check(exp_error < 2e-6 && log_error < 2e-7, "exp and log are about as exact as floats");

	kernels->normals(&random, z, count);
	for (size_t i = 0; i < count; i++)
	{

		for (int power = 1; power <= 4; power++)
			moments[power] += pow(z[i], power) / (double) count;
		cross += z[i] * (z[i ^ 1] + z[i ^ kernels->lanes]) / (double) count;
	}
	check(fabs(moments[1]) < 0.007 && fabs(moments[2] - 1) < 0.01 && fabs(moments[3]) < 0.03 &&
			  fabs(moments[4] - 3) < 0.07 && fabs(cross) < 0.014,
		  "normal draws have their moments, and neighbours are uncorrelated");
}

/* The first has enough rows for several logarithms. */
static UserList
random_users(Random *random)
{
	UserList list = user_list_create(WIDTH);

	for (size_t user = 0; user < USERS; user++)
	{
		size_t count = user == 0 ? 150 : 1 + user % 8;
		float *rows = user_list_add(&list, count);

		for (size_t i = 0; i < count * (WIDTH + 1); i++)
			rows[i] = (float) random_normal(random);
	}
	return list;
}

static float *
z_of(float *z, size_t place, size_t j)
{
	size_t tile = TILE * kernels->lanes;

	return z + (place / tile * WIDTH + j) * tile + place % tile;
}

static double
plain_log_likelihood(const UserList *list, const Cohort *cohort, MixtureShape shape,
					 const double *draw, float *z)
{
	double total = 0;

	for (size_t place = 0; place < USERS; place++)
	{
		const size_t *rows = list->starts + cohort_user(cohort, place);
		double likelihood = 0;

		for (const double *c = draw; c < draw + draw_length(shape); c += component_length(shape))
		{
			double product = c[AT_SIZE];

			for (size_t t = rows[0]; t < rows[1]; t++)
			{
				const float *x = list->rows + t * (WIDTH + 1);
				double eta = x[0];

				for (size_t j = 0; j < WIDTH; j++)
				{
					eta += x[1 + j] * c[AT_MEAN + j];
					for (size_t l = 0; l <= j; l++)
						eta += x[1 + j] * c[at_factor(shape) + triangle_size(j) + l] *
							   *z_of(z, place, l);
				}
				product *= logistic(eta);
			}
			likelihood += product;
		}
		total += log(likelihood);
	}
	return total;
}

static void
test_gradient(size_t components, double tie)
{
	Random random = random_stream(2, components);
	MixtureShape shape = {components, WIDTH};
	size_t length = draw_length(shape);
	MixturePrior prior = {WIDTH + 3, 5, tie, {tie ? 0 : -1}, {tie ? 0 : 0.5, tie ? 0 : 2}};
	UserList list = random_users(&random);
	Cohort *cohort = cohort_create(&list, kernels->lanes);
	size_t places = cohort_places(cohort);
	float *z = aligned_floats(places * WIDTH);
	UserStates states = {z, aligned_floats(places * WIDTH), aligned_floats(places),
						 aligned_floats(places)};
	Sweep *sweep = kernels->sweep_create(cohort, shape, states);
	Population *population = population_create(shape, &prior);
	double *position = NEW_ARRAY(double, length), *draw = NEW_ARRAY(double, length);
	double *gradient = NEW_ARRAY(double, length), *unused = NEW_ZEROS(double, length);
	double error = 0, z_error = 0;

	for (size_t i = 0; i < length; i++)
		position[i] = 0.3 * random_normal(&random);
	kernels->normals(&random, z, places * WIDTH);
	for (size_t place = 0; place < places; place++)
		states.pace[place] = 1;
	population_draw_at(population, position, draw);
	check_near(kernels->step(sweep, draw, FIRST_STEP, 2, gradient),
			   plain_log_likelihood(&list, cohort, shape, draw, z), 1e-6,
			   "the log-likelihood in lanes is that in doubles");
	population_add_prior(population, position, draw, gradient);

	/* That step added the derivative by z, less z, to a momentum of 0. */
	for (size_t i = 0; i < (size_t) USERS * WIDTH; i++)
	{
		float *value = z_of(z, i / WIDTH, i % WIDTH), old = *value;
		double slope = 0;

		for (int side = -1; side <= 1; side += 2)
		{
			*value = old + (float) side / 256;
			slope += side * 128 * plain_log_likelihood(&list, cohort, shape, draw, z);
		}
		*value = old;
		z_error = fmax(z_error, fabs(*z_of(states.momentum, i / WIDTH, i % WIDTH) + old - slope) /
									(1 + fabs(slope)));
	}
	for (size_t i = 0; i < length; i++)
	{
		double old = position[i], slope = 0;

		for (int side = -1; side <= 1; side += 2)
		{
			position[i] = old + side * 1e-5;
			population_draw_at(population, position, draw);
			slope += side / 2e-5 *
					 (plain_log_likelihood(&list, cohort, shape, draw, z) +
					  population_add_prior(population, position, draw, unused));
		}
		position[i] = old;
		error = fmax(error, fabs(gradient[i] - slope) / (1 + fabs(slope)));
	}
	check(error < 1e-5, "the gradient by the population equals central differences");
	check(z_error < 1e-4, "and so does that by each z");
}

/* Without rows, the Gibbs step and draws of z from N(0, I) must keep the prior. */
static void
test_gibbs_step(double tie)
{
	MixtureShape shape = {1, 2};
	MixturePrior prior = {9, 5, tie, {tie ? 0 : -1}, {tie ? 0 : 4, tie ? 0 : 4}};
	Population *population = population_create(shape, &prior);
	Random random = random_stream(3, 0);
	double position[6] = {0}, draw[6], maps[6], variance = 0, square = 0;
	int count = 40000;

	for (int i = 0; i < count; i++)
	{
		double sums[6] = {2};

		for (int user = 0; user < 2; user++)
		{
			double a = random_normal(&random), b = random_normal(&random);

			add_scaled(sums, 1, (double[]){0, a, b, a * a, a * b, b * b}, 6);
		}
		population_redraw(population, &random, sums, position, maps);
		population_draw_at(population, position, draw);
		variance += dot(draw + 4, draw + 4, 2) / count;
		square += draw[AT_MEAN] * draw[AT_MEAN] / count;
	}
	check_near(variance, 1.0 / (9 - 2 - 1), 0.04, "the Gibbs step keeps the prior's variance");
	check_near(square, tie ? 1.0 / 6 / tie : 1.25, 0.06, "and the prior's mean");
}

/* beta ~ N(-4, 1.5^2).  The right values are from numerical integration. */
static const MixtureDraws fixed_model = {{1, 1}, 1, (double[]){1, -4, 1.5}};
static const float user_a[] = {0, -1, 0, -1, 0, -1, 0, -1, 0, 1};
static const float user_b[] = {0, 1, 0, -1, 0, 1, 0, -1, 0, 1};

static Assessment
assess_both(MixtureDraws draws, size_t rounds)
{
	UserList list = user_list_create(1);

	memcpy(user_list_add(&list, 4), user_a, 8 * sizeof(float));
	memcpy(user_list_add(&list, 4), user_b, 8 * sizeof(float));
	return assess_users(cohort_create(&list, kernels->lanes), draws, rounds, 1);
}

static void
test_fixed_model(void)
{
	DrawLanes lanes = draw_lanes(fixed_model, kernels);
	Assessment both = assess_both(fixed_model, 500);
	int64_t bits[6];
	Profiles profiles = {2, 3, .floats = bits};
	double chance;

	check(fabs(both.held_out[0] + 0.151507) < 0.005 && fabs(both.held_out[1] + 5.615764) < 0.005,
		  "a user's rows are integrated together");
	score_history(lanes, user_a, 4, 1, &chance);
	check_near(chance, 0.029446, 0.01, "a history without conversions lowers the score");
	score_history(lanes, user_b, 4, 1, &chance);
	check_near(chance, 0.221832, 0.01, "one with conversions raises it");
	check(fabs(score_stranger(lanes, user_a + 8) - 0.043963) < 1e-6,
		  "a stranger's score is not that of the mean coefficients");

	for (size_t i = 0; i < COUNT_OF(bits); i++)
		bits[i] = float_bits(both.profiles[i]);
	check_near(score_profile(kernels, fixed_model, &profiles, 0, user_a + 8), 0.029446, 0.01,
			   "a profile's score is near the history's");
	check_near(score_profile(kernels, fixed_model, &profiles, 1, user_a + 8), 0.221832, 0.01,
			   "for both");
}

/* The prior of eta is then flat, so its chance has a beta posterior, whose mean is the rate. */
static void
test_huge_history(void)
{
	MixtureShape shape = {1, 12};
	size_t count = 300, length = 1 + shape.width;
	double *draw = NEW_ZEROS(double, draw_length(shape)), chance;
	float *rows = NEW_ZEROS(float, (count + 1) * length);

	draw[AT_SIZE] = 1;
	for (size_t j = 0; j < shape.width; j++)
	{
		draw[at_factor(shape) + triangle_diagonal(j)] = 1;
		for (size_t t = 0; t <= count; t++)
			rows[t * length + 1 + j] = (t % 10 == 0 ? 1234.5F : -1234.5F) * (float) (j + 1);
	}
	score_history(draw_lanes((MixtureDraws){shape, 1, draw}, kernels), rows, count, 1, &chance);
	check_near(chance, 0.1, 0.01, "huge covariates that repeat each other leave the observed rate");
}

/* Of beta ~ N(mean, sd^2): the chance of `wins` conversions and then `losses` failures. */
static double
by_quadrature(double mean, double sd, int wins, int losses)
{
	double sum = 0;

	for (int i = -90000; i <= 90000; i++)
	{
		double z = i / 1e4, chance = logistic(mean + sd * z);

		sum += pow(chance, wins) * pow(1 - chance, losses) * exp(-z * z / 2) / sqrt(2 * M_PI) / 1e4;
	}
	return sum;
}

static void
test_two_segments(void)
{
	MixtureDraws model = {{2, 1}, 1, (double[]){0.9, -5, 0.5, 0.1, -2, 1}};
	MixtureDraws draws = {{1, 1}, 2, (double[]){1, -4, 1.5, 1, -3, 1}};
	double first = 0.9 * by_quadrature(-5, 0.5, 0, 4), second = 0.1 * by_quadrature(-2, 1, 0, 4);
	double chance;

	check_near(assess_both(model, 500).profiles[AT_MEMBERSHIP], first / (first + second), 0.002,
			   "memberships follow Bayes' rule");
	score_history(draw_lanes(model, kernels), user_a, 4, 1, &chance);
	check_near(chance,
			   (0.9 * by_quadrature(-5, 0.5, 1, 4) + 0.1 * by_quadrature(-2, 1, 1, 4)) /
				   (first + second),
			   0.01, "and weigh the segments' scores");
	check_near(assess_both(draws, 500).held_out[1],
			   log(2 / (1 / by_quadrature(-4, 1.5, 2, 2) + 1 / by_quadrature(-3, 1, 2, 2))), 0.002,
			   "a held-out user's likelihood is the harmonic mean over draws");
	for (int sd = 5; sd <= 45; sd += 20)
		check_near(
			score_stranger(draw_lanes((MixtureDraws){{1, 1}, 1, (double[]){1, -9, sd}}, kernels),
						   user_a + 8),
			by_quadrature(-9, sd, 1, 0), 2e-5, "a wide spread is integrated well");
}

/* Each draw starts its search from the mode under the one before. */
static void
test_long_history(void)
{
	MixtureDraws draws = {{1, 1}, 2, (double[]){1, -4, 1.5, 1, 2, 1}};
	UserList list = user_list_create(1);
	float *rows = user_list_add(&list, 23);

	for (size_t t = 0; t < 23; t++)
		memcpy(rows + 2 * t, (float[]){0, t < 7 ? 1 : -1}, 2 * sizeof(float));
	check_near(assess_users(cohort_create(&list, kernels->lanes), draws, 200, 1).held_out[0],
			   log(2 / (1 / by_quadrature(-4, 1.5, 7, 16) + 1 / by_quadrature(2, 1, 7, 16))), 0.002,
			   "a long history is integrated under draws that lie far from it");
}

static void
test_swapped_labels(void)
{
	enum
	{
		COUNT = 4000
	};
	static double features[COUNT][2][2], means[COUNT];
	Random random = random_stream(4, 0);
	double segments[2][2] = {0};

	for (size_t i = 0; i < COUNT; i++)
	{
		double *large = features[i][i / 1000 % 2], *small = features[i][1 - i / 1000 % 2];

		large[0] = 0.9 + 0.01 * random_normal(&random);
		small[0] = 1 - large[0];
		large[1] = -5 + 0.1 * random_normal(&random);
		small[1] = -2 + 0.1 * random_normal(&random);
		means[i] = large[0] * large[1] + small[0] * small[1];
	}

	DrawSummary population = summarize_draws((Draws){means, 4, 1000});
	Labels *labels = relabel((MixtureShape){2, 1}, **features, COUNT, 1500);

	for (size_t i = 0; i < COUNT; i++)
		for (size_t s = 0; s < 2; s++)
			add_scaled(segments[s], 1.0 / COUNT, features[i][labels[i].components[s]], 2);
	check(fabs(population.mean + 4.7) < 0.01 && population.rhat < 1.01,
		  "swapped labels leave the population converged");
	check(fabs(segments[0][0] - 0.9) < 0.001 && fabs(segments[0][1] + 5) < 0.01 &&
			  fabs(segments[1][0] - 0.1) < 0.001 && fabs(segments[1][1] + 2) < 0.01,
		  "and are swapped back, with the largest segment first");
}

int
main(void)
{
	for (size_t lanes = 4; lanes <= MOST_LANES; lanes *= 2)
	{
		kernels = kernels_up_to(lanes);
		test_lanes();
		test_gradient(1, 0);
		test_gradient(3, 0);
		test_gradient(2, 0.5);
		test_fixed_model();
		test_huge_history();
		test_two_segments();
		test_long_history();
	}
	test_gibbs_step(0);
	test_gibbs_step(2);
	test_swapped_labels();
	return checks_done();
}
