/*
 * mixture_fit.c
 *		From a source's rows to a model: take a sample of users, fit it, and
 *		then describe every user.
 */
#include "mixture/mixture_fit.h"

#include "bayes/posterior.h"
#include "mixture/choice.h"
#include "mixture/population.h"
#include "mixture/profiles.h"

/* The sample takes no further user once it holds this many numbers. */
#define MOST_SAMPLED_NUMBERS ((size_t) 1 << 26)

/* The states and the draws of all chains may grow to this many. */
#define MOST_CHAIN_NUMBERS 5e8

#define MOST_DIVERGENT_SHARE 0.01

static const char *const prior_names[] = {"default", "bayesm", NULL};

const MixtureOptions default_mixture_options = {
	.chains = 4,
	.seed = 1,
	.spread = 1,
	.base_rate = NAN,
	.max_components = MOST_COMPONENTS,
	.warmup = 300,
	.max_iterations = 10000,
	.min_ess = GOOD_ESS,
	.max_users = 50000,
	.users = true,
};

const OptionSpec mixture_options[] = {
	OPTION(MixtureOptions, prior, OPTION_CHOICE, .choices = prior_names),
	OPTION(MixtureOptions, spread, OPTION_NUMBER, 0.01, 100),
	OPTION(MixtureOptions, base_rate, OPTION_NUMBER, 1e-9, 1 - 1e-9),
	OPTION(MixtureOptions, max_components, OPTION_INTEGER, 1, MOST_COMPONENTS),
	OPTION(MixtureOptions, warmup, OPTION_INTEGER, 20, 100000),
	OPTION(MixtureOptions, max_iterations, OPTION_INTEGER, 1, 100000),
	OPTION(MixtureOptions, min_ess, OPTION_NUMBER, 100, 1e6),
	OPTION(MixtureOptions, max_users, OPTION_INTEGER, 2, 1e7),
	OPTION(MixtureOptions, users, OPTION_BOOLEAN),
	OPTION(MixtureOptions, allow_unconverged, OPTION_BOOLEAN),
	{0},
};

typedef struct Tally
{
	size_t users;
	size_t rows;
	size_t conversions;
} Tally;

/* The first users, who are a random sample since keys are hashes. */
typedef struct Sample
{
	size_t row_length;
	size_t most_users;
	Tally all;
	Tally taken;
	Writer rows;   /* doubles */
	Writer counts; /* size_t: each user's rows */
} Sample;

void
require_few_columns(size_t column_count)
{
	if (column_count > MOST_COEFFICIENTS)
		FAIL(PROBLEM_PAST_LIMIT, "formula has too many columns for a mixture",
			 formatted("It has %zu, and the limit is %d, since each user has a coefficient for "
					   "each.",
					   column_count, MOST_COEFFICIENTS),
			 "Leave out terms, or pool the rare levels of a factor.");
}

static void
tally_add(Tally *tally, size_t rows, size_t conversions)
{
	*tally = (Tally){tally->users + 1, tally->rows + rows, tally->conversions + conversions};
}

static void
sample_user(const UserRows *user, void *context)
{
	Sample *sample = context;
	size_t conversions = 0;

	for (size_t row = 0; row < user->count; row++)
		conversions += user->rows[row * sample->row_length + ROW_OUTCOME] != 0;
	tally_add(&sample->all, user->count, conversions);
	if (sample->taken.users < sample->most_users &&
		sample->taken.rows * sample->row_length < MOST_SAMPLED_NUMBERS)
	{
		tally_add(&sample->taken, user->count, conversions);
		write_bytes(&sample->rows, user->rows, user->count * sample->row_length * sizeof(double));
		write_bytes(&sample->counts, &user->count, sizeof(size_t));
	}
}

static void
check_sample(const Sample *sample, const UserSource *source)
{
	Tally taken = sample->taken;
	bool is_whole = taken.users == sample->all.users;
	const char *size_hint = taken.users == sample->most_users
								? "Raise the option \"max_users\" for a larger sample."
								: "Fewer terms leave room for a larger sample.";

	if (taken.users < 2)
		FAIL(PROBLEM_BAD_DATA, "a mixture needs at least two users",
			 formatted("The usable rows have %s value of %s.", taken.users ? "only one" : "no",
					   quoted(source->roster->column)),
			 "Name the column that tells users apart. For one user, logit_agg() is the model.");
	if (taken.conversions == 0 || taken.conversions == taken.rows)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("%s is %s in every row", source->outcome,
					   taken.conversions ? "true" : "false"),
			 is_whole
				 ? NULL
				 : formatted("That is in the sample of %zu users that is fitted.", taken.users),
			 is_whole ? "The source needs rows that convert and rows that do not." : size_hint);
	if (!is_whole)
		NOTE(formatted("fitting a random sample of %zu of the %zu users", taken.users,
					   sample->all.users),
			 .hint = size_hint);
}

static Cohort *
cohort_of(const Sample *sample, const Basis *basis)
{
	UserList list = user_list_create(basis->width);
	const size_t *counts = (const size_t *) sample->counts.bytes;
	const double *rows = (const double *) sample->rows.bytes;

	for (size_t user = 0; user < sample->taken.users; user++)
	{
		user_list_add_rows(&list, basis, rows, counts[user], sample->row_length);
		rows += counts[user] * sample->row_length;
	}

	Cohort *cohort = cohort_create(&list, kernels_up_to(MOST_LANES)->lanes);

	host_free(list.rows);
	return cohort;
}

static double *
prior_quantities(const Sampling *sampling, MixtureShape shape)
{
	size_t count = quantity_count(&sampling->basis, shape);
	double *quantities = NEW_ARRAY(double, PRIOR_DRAWS *count);
	double *draw = NEW_ARRAY(double, draw_length(shape));
	Population *population = population_create(shape, &sampling->prior);
	Random random = random_stream(sampling->seed, 0);

	for (size_t i = 0; i < PRIOR_DRAWS; i++)
	{
		population_draw_prior(population, &random, draw);
		basis_describe(&sampling->basis, shape, draw, quantities + i * count);
		host_check_interrupts();
	}
	return quantities;
}

/* The greatest R-hat of the segments' own quantities. */
static double
segment_rhat(const Mixture *mixture)
{
	double rhat = NAN;

	for (size_t q = at_record(&mixture->basis, 0);
		 q < quantity_count(&mixture->basis, mixture->draws.shape); q++)
		rhat = fmax(rhat, mixture->summaries[q].rhat);
	return rhat;
}

static void
report_doubts(const Mixture *mixture, const Choice *choice, const MixtureOptions *options)
{
	size_t iterations = options->chains * choice->digest.length;
	bool has_segments = mixture->draws.shape.components > 1;

	if (!mixture->converged)
		report_unconverged(
			options->keeps_model, options->allow_unconverged,
			formatted("After %zu draws a chain, %s.", choice->digest.length, choice->verdict.worst),
			has_segments ? "Raise the option \"max_iterations\", or fit fewer components."
						 : "Raise the option \"max_iterations\", or fit fewer terms.");
	else if (has_segments && segment_rhat(mixture) > WORST_SEGMENT_RHAT)
		WARN("the segments are not identified",
			 formatted("The chains agree on the population, but differ on its segments, with an "
					   "R-hat of %.2f.",
					   segment_rhat(mixture)),
			 "Scores and the population's rows hold. To describe segments, fit fewer components.");
	if ((double) choice->digest.divergences > MOST_DIVERGENT_SHARE * (double) iterations)
		WARN(formatted("%zu of %zu iterations diverged", choice->digest.divergences, iterations),
			 "The sampler may miss the tails of the posterior.",
			 "Tame terms with long tails by taking logs, or raise the option \"warmup\".");
}

static void
add_metrics(Table *metrics, const Sample *sample, const Mixture *mixture, const Choice *choice,
			const MixtureOptions *options)
{
	const struct
	{
		const char *name;
		double value;
	} figures[] = {
		{"rows", (double) sample->all.rows},
		{"users", (double) sample->all.users},
		{"conversions", (double) sample->all.conversions},
		{"fitted_rows", (double) sample->taken.rows},
		{"fitted_users", (double) sample->taken.users},
		{"terms", (double) mixture->basis.term_count},
		{"components", (double) mixture->draws.shape.components},
		{"chains", (double) options->chains},
		{"warmup", (double) options->warmup},
		{"iterations", (double) choice->digest.length},
		{"divergences", (double) choice->digest.divergences},
		{"max_rhat", choice->verdict.rhat},
		{"min_ess", choice->verdict.ess},
		{"min_ess_tail", choice->verdict.ess_tail},
		{"max_segment_rhat", segment_rhat(mixture)},
		{"converged", mixture->converged},
		{"seed", (double) (int64_t) options->seed},
	};

	for (size_t i = 0; i < COUNT_OF(figures); i++)
		metrics_add(metrics, figures[i].name, figures[i].value);
}

static size_t
most_components(const MixtureOptions *options)
{
	return options->components ? options->components : (size_t) options->max_components;
}

/* Before the sampler starts, rather than after hours of it. */
static void
require_room_for_chains(const Sample *sample, const Basis *basis, const MixtureOptions *options)
{
	MixtureShape shape = {most_components(options), basis->width};
	size_t each = sample->taken.users * (1 + shape.width) +
				  (size_t) options->max_iterations * logged_numbers(basis, shape);
	double numbers = (double) options->chains * (double) each;

	if (numbers > MOST_CHAIN_NUMBERS)
		FAIL(PROBLEM_PAST_LIMIT, "the chains could grow too large",
			 formatted("They could hold %.0f million numbers, and the limit is %.0f million.",
					   numbers / 1e6, MOST_CHAIN_NUMBERS / 1e6),
			 "Lower the number of chains, or the option \"max_iterations\" or \"max_users\".");
}

static Sampling
plan_sampling(const Sample *sample, const UserSource *source, const MixtureOptions *options)
{
	Sampling sampling = {
		.chains = options->chains, .warm_up = (size_t) options->warmup, .seed = options->seed};

	sampling.basis = basis_create(
		source, (const double *) sample->rows.bytes, sample->taken.rows,
		(PriorOptions){options->prior, options->spread, options->base_rate}, &sampling.prior);
	require_room_for_chains(sample, &sampling.basis, options);
	if (options->users)
		require_room_for_profiles(sample->all.users, (MixtureShape){GREATER(options->components, 1),
																	sampling.basis.width});
	sampling.cohort = cohort_of(sample, &sampling.basis);
	return sampling;
}

static double *
anchor_rates(const Sample *sample, size_t anchors, const Digest *digest, size_t draws)
{
	const double *rows = (const double *) sample->rows.bytes;
	double *rates = NEW_ARRAY(double, anchors *draws);

	for (size_t anchor = 0; anchor < anchors; anchor++)
	{
		double count = 0, conversions = 0;

		for (size_t at = 0; at < sample->taken.rows * sample->row_length; at += sample->row_length)
		{
			count += rows[at + ROW_COLUMNS + anchor];
			conversions += rows[at + ROW_COLUMNS + anchor] * rows[at + ROW_OUTCOME];
		}
		digest_residuals(digest, anchor, draws, rates + anchor * draws);
		for (double *rate = rates + anchor * draws; rate < rates + (anchor + 1) * draws; rate++)
			*rate = count > 0 ? fmin(fmax((conversions - *rate) / count, 0), 1) : NAN;
		host_check_interrupts();
	}
	return rates;
}

MixtureFit
mixture_fit(Model *model, const UserSource *source, const MixtureOptions *options,
			const Probe *probes, size_t probe_count, Table *metrics)
{
	Sample sample = {ROW_COLUMNS + source->column_count, (size_t) options->max_users,
					 .rows = writer_create(), .counts = writer_create()};

	source->scan(source, sample_user, &sample);
	check_sample(&sample, source);

	Sampling sampling = plan_sampling(&sample, source, options);
	Choice choice = choose_and_sample(
		&sampling, (ChoiceRules){GREATER(options->components, 1), most_components(options),
								 (size_t) options->max_iterations, options->min_ess, probes,
								 probe_count, sample.taken.rows});
	int64_t *origins = NEW_ARRAY(int64_t, KEPT_DRAWS);
	Mixture mixture = {.basis = sampling.basis,
					   .draws = digest_draws(&choice.digest, KEPT_DRAWS, origins),
					   .origins = origins,
					   .summaries = digest_summaries(&choice.digest),
					   .prior_quantities =
						   prior_quantities(&sampling, choice.digest.candidate->shape),
					   .converged = choice.verdict.shortfall <= 1,
					   .user_column = source->roster->column,
					   .user_kind = source->roster->kind,
					   .prior_name = text_of(prior_names[options->prior])};

	MixtureFit fit = {
		mixture, anchor_rates(&sample, source->anchor_count, &choice.digest, mixture.draws.count)};

	host_free(sample.rows.bytes);
	report_doubts(&mixture, &choice, options);
	add_metrics(metrics, &sample, &mixture, &choice, options);
	model_put_mixture(model, &mixture, source->column_count);
	model_put_comparison(model, choice.comparison);
	model_put_table(model, "metrics", metrics);
	if (options->users)
		model_put_profiles(model, source, sample.all.users, &mixture.basis, mixture.draws,
						   options->seed);
	return fit;
}
