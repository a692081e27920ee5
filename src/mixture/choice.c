/*
 * choice.c
 *		Compares numbers of components on held-out users, and finishes the best.
 *
 * Each number gets a short trial, and is scored by the likelihood of every user
 * under the posterior without that user.  Holding out all users in turn has
 * five times the evidence of holding out a fifth, and the winner's chains can
 * simply go on.  A component is added while its gain exceeds both its standard
 * error and what chance gives; the standard error alone is too small when two
 * models nearly agree.
 */
#include "mixture/choice.h"

#include "base/tasks.h"
#include "mixture/assess.h"

#define TRIAL_CHAINS 2
#define TRIAL_LENGTH 200
#define FIRST_LENGTH 500
#define LEAST_GROWTH 1.2
#define MOST_GROWTH 1.5

/* Draws, and rounds of points for each, that score a user. */
#define SCORED_DRAWS 100
#define SCORED_ROUNDS 1
#define ROUNDS_AT_THE_MEAN 16

/* With a simpler model to fall back on, a fit is given up that looks this far past the limit. */
#define HOPELESS 3
#define SHORTEST_HOPELESS 1000

typedef struct Trial
{
	Candidate *candidate;
	double *held_out; /* by user; NULL until it is scored */
	double total;
	double gain;
	double gain_error;
	double log_likelihood;
	double paper_log_likelihood;
	int64_t converged; /* NO_INTEGER if it was only tried */
} Trial;

static const Column comparison_columns[] = {
	{"components", COLUMN_INTEGER},
	{"held_out_log_likelihood", COLUMN_NUMBER},
	{"gain", COLUMN_NUMBER},
	{"std_error", COLUMN_NUMBER},
	{"log_likelihood", COLUMN_NUMBER},
	{"parameters", COLUMN_INTEGER},
	{"bic", COLUMN_NUMBER},
	{"paper_log_likelihood", COLUMN_NUMBER},
	{"paper_bic", COLUMN_NUMBER},
	{"converged", COLUMN_BOOLEAN},
	{"best", COLUMN_BOOLEAN},
};

static double *
held_out_likelihoods(const Sampling *sampling, MixtureDraws draws, size_t rounds, double *total)
{
	progress_stage("scoring held-out users", sampling->cohort->users);

	Assessment assessment = assess_users(sampling->cohort, draws, rounds, sampling->seed);

	*total = 0;
	for (size_t user = 0; user < sampling->cohort->users; user++)
		*total += assessment.held_out[user];
	host_free(assessment.profiles);
	return assessment.held_out;
}

/* `before` has one component less, or is NULL. */
static void
score_trial(Trial *trial, const Digest *digest, const Trial *before)
{
	const Sampling *sampling = trial->candidate->sampling;
	MixtureDraws draws = digest_draws(digest, SCORED_DRAWS, NULL);
	double users = (double) sampling->cohort->users, squares = 0;

	trial->paper_log_likelihood = digest->paper_log_likelihood;
	trial->held_out = held_out_likelihoods(sampling, draws, SCORED_ROUNDS, &trial->total);
	held_out_likelihoods(sampling, mean_draw(draws), ROUNDS_AT_THE_MEAN, &trial->log_likelihood);
	trial->gain = before ? trial->total - before->total : NAN;
	for (size_t user = 0; before && user < sampling->cohort->users; user++)
		squares += pow(trial->held_out[user] - before->held_out[user] - trial->gain / users, 2);
	trial->gain_error = before ? sqrt(squares * users / (users - 1)) : NAN;
}

/* In 54 simulations, no needless K-th component gained more than K + 1. */
static bool
is_improvement(const Trial *trials, size_t components)
{
	return trials[components].gain > fmax(trials[components].gain_error, (double) components + 1);
}

/* Tries `count` numbers of components side by side, from `first` on. */
static void
run_trials(Trial *trials, size_t first, size_t count, const Sampling *sampling, ChoiceRules rules)
{
	Candidate *batch[MOST_COMPONENTS] = {0};

	for (size_t i = 0; i < count; i++)
		batch[i] = trials[first + i].candidate;
	candidates_advance(batch, count, LESSER(TRIAL_CHAINS, sampling->chains),
					   LESSER(TRIAL_LENGTH, rules.most_iterations),
					   formatted("trying %zu segments", first + count - 1));
	for (size_t k = first; k < first + count; k++)
	{
		Digest digest = digest_candidate(trials[k].candidate);

		score_trial(&trials[k], &digest, k > 1 ? &trials[k - 1] : NULL);
	}
}

static size_t
find_best(Trial *trials, const Sampling *sampling, ChoiceRules rules)
{
	size_t best = 1;

	run_trials(trials, 1, 2, sampling, rules);
	while (best < rules.most_components && is_improvement(trials, best + 1))
		if (++best < rules.most_components)
			run_trials(trials, best + 1, 1, sampling, rules);
	return best;
}

static Verdict
sample_to_the_end(Trial *trial, ChoiceRules rules, bool may_give_up)
{
	Candidate *candidate = trial->candidate;

	for (size_t length = FIRST_LENGTH;;)
	{
		length = LESSER(length, rules.most_iterations);
		candidates_advance(&candidate, 1, candidate->sampling->chains, length,
						   formatted("sampling to %zu draws a chain", length));

		Verdict verdict =
			judge_candidate(candidate, rules.probes, rules.probe_count, rules.least_ess);

		trial->converged = verdict.shortfall <= 1;
		if (trial->converged || length == rules.most_iterations ||
			(may_give_up && length >= SHORTEST_HOPELESS &&
			 (double) length * verdict.shortfall > HOPELESS * (double) rules.most_iterations))
			return verdict;
		length =
			(size_t) ((double) length * fmin(fmax(verdict.shortfall, LEAST_GROWTH), MOST_GROWTH));
	}
}

/* The paper's BIC counts only the means, and takes half a decimal logarithm for each. */
static Table *
compare_trials(const Trial *trials, size_t best, size_t row_count)
{
	Table *table = TABLE_NEW(comparison_columns);

	for (size_t k = 1; k <= MOST_COMPONENTS; k++)
	{
		const Trial *trial = &trials[k];

		if (!trial->held_out)
			continue;

		MixtureShape shape = trial->candidate->shape;
		double users = (double) trial->candidate->sampling->cohort->users;
		int64_t parameters = (int64_t) draw_length(shape) - 1;
		double means = (double) (k * trial->candidate->sampling->basis.term_count);

		TABLE_ADD(table, {.integer = (int64_t) k}, {.number = trial->total},
				  {.number = trial->gain}, {.number = trial->gain_error},
				  {.number = trial->log_likelihood}, {.integer = parameters},
				  {.number = -2 * trial->log_likelihood + (double) parameters * log(users)},
				  {.number = trial->paper_log_likelihood},
				  {.number = -trial->paper_log_likelihood + means / 2 * log10((double) row_count)},
				  {.integer = trial->converged}, {.integer = k == best});
	}
	return table;
}

Choice
choose_and_sample(const Sampling *sampling, ChoiceRules rules)
{
	Trial *trials = NEW_ARRAY(Trial, MOST_COMPONENTS + 1); /* by their components */
	bool is_fixed = rules.fewest_components == rules.most_components;
	size_t best = rules.most_components;
	Choice choice;

	for (size_t k = 0; k <= MOST_COMPONENTS; k++)
		trials[k] = (Trial){candidate_create(sampling, k), .converged = NO_INTEGER};
	if (!is_fixed)
		best = find_best(trials, sampling, rules);
	for (;; best--)
	{
		bool has_fallback = best > rules.fewest_components;

		choice.verdict = sample_to_the_end(&trials[best], rules, has_fallback);
		if (trials[best].converged || !has_fallback)
			break;
		WARN(formatted("%zu segments predict better than %zu, but their fit did not converge", best,
					   best - 1),
			 formatted("Worst, %s. The fit goes on with one segment less.", choice.verdict.worst),
			 formatted("To insist, pass components => %zu and raise \"max_iterations\".", best));
	}
	choice.digest = digest_candidate(trials[best].candidate);
	if (is_fixed)
		score_trial(&trials[best], &choice.digest, NULL);
	choice.comparison = compare_trials(trials, best, rules.row_count);
	return choice;
}

void
model_put_comparison(Model *model, const Table *comparison)
{
	model_put_table(model, "comparison", comparison);
}

Table *
model_comparison(const Model *model)
{
	return model_table(model, "comparison", comparison_columns, COUNT_OF(comparison_columns));
}
