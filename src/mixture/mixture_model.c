/*
 * mixture_model.c
 *		Keeps a fitted mixture, and reads tables from it.
 */
#include "mixture/mixture_model.h"

#include "bayes/posterior.h"
#include "mixture/choice.h"
#include "mixture/mixture_fit.h"
#include "mixture/profiles.h"

#define SUMMARY_NUMBERS (sizeof(DrawSummary) / sizeof(double))

/* Scores turn draws into floats. */
#define LARGEST_DRAW 1e15

static const Column draw_columns[] = {
	{"draw", COLUMN_INTEGER},      {"chain", COLUMN_INTEGER}, {"part", COLUMN_TEXT},
	{"component", COLUMN_INTEGER}, {"term", COLUMN_TEXT},     {"level", COLUMN_TEXT},
	{"value", COLUMN_NUMBER},
};

static const Column segment_columns[] = {
	{"user_id", COLUMN_TEXT},
	{"component", COLUMN_INTEGER},
	{"probability", COLUMN_NUMBER},
};

void
model_put_mixture(Model *model, const Mixture *mixture, size_t column_count)
{
	MixtureDraws draws = mixture->draws;
	size_t quantities = quantity_count(&mixture->basis, draws.shape);

	model_put_integer(model, "columns", (int64_t) column_count);
	model_put_basis(model, &mixture->basis);
	model_put_integer(model, "components", (int64_t) draws.shape.components);
	model_put_integers(model, "origins", mixture->origins, draws.count);
	model_put_numbers(model, "draws", draws.values, draws.count * draw_length(draws.shape));
	model_put_numbers(model, "summaries", (const double *) mixture->summaries,
					  quantities * SUMMARY_NUMBERS);
	model_put_numbers(model, "prior_quantities", mixture->prior_quantities,
					  PRIOR_DRAWS * quantities);
	model_put_integer(model, "converged", mixture->converged);
	model_put_text(model, "user_column", mixture->user_column);
	model_put_integer(model, "user_kind", mixture->user_kind);
	model_put_text(model, "prior", mixture->prior_name);
}

Mixture
mixture_open(const Model *model, size_t column_count)
{
	size_t columns = (size_t) model_integer(model, "columns", 1, MOST_COEFFICIENTS);
	Basis basis = model_basis(model, columns);
	MixtureShape shape = {(size_t) model_integer(model, "components", 1, MOST_COMPONENTS),
						  basis.width};
	size_t quantities = quantity_count(&basis, shape);
	IntegerList origins = model_integers(model, "origins", ANY_COUNT, 1, MOST_CHAINS);
	NumberList draws = model_numbers(model, "draws", origins.count * draw_length(shape));

	model_require(column_count == ANY_COUNT || column_count == columns, "columns");
	model_require(origins.count > 0 && origins.count <= KEPT_DRAWS, "origins");
	for (size_t i = 0; i < draws.count; i++)
		model_require(fabs(draws.items[i]) < LARGEST_DRAW, "draws");
	return (Mixture){
		basis,
		{shape, origins.count, draws.items},
		origins.items,
		(const DrawSummary *) model_numbers(model, "summaries", quantities * SUMMARY_NUMBERS).items,
		model_numbers(model, "prior_quantities", PRIOR_DRAWS * quantities).items,
		model_integer(model, "converged", 0, 1) == 1,
		model_text(model, "user_column"),
		(UserKind) model_integer(model, "user_kind", 0, USERS_BY_KEY),
		model_text(model, "prior")};
}

void
mixture_check(const Model *model, size_t column_count)
{
	model_profiles(model, mixture_open(model, column_count).draws.shape);
	model_comparison(model);
	model_metrics(model, "metrics");
}

Matrix
mixture_quantities(const Mixture *mixture)
{
	MixtureDraws draws = mixture->draws;
	size_t count = quantity_count(&mixture->basis, draws.shape);
	Matrix quantities = matrix_of(NEW_ARRAY(double, draws.count *count), draws.count, count);

	for (size_t draw = 0; draw < draws.count; draw++)
	{
		basis_describe(&mixture->basis, draws.shape, draw_component(draws, draw, 0),
					   matrix_row(quantities, draw));
		host_check_interrupts();
	}
	return quantities;
}

/* A single component is the population, so of its record only the size is shown. */
static size_t
shown_quantities(const Mixture *mixture)
{
	return mixture->draws.shape.components == 1
			   ? at_record(&mixture->basis, 0) + 1
			   : quantity_count(&mixture->basis, mixture->draws.shape);
}

static PosteriorRow
name_quantity(const Basis *basis, size_t quantity)
{
	size_t first = at_record(basis, 0), terms = basis->term_count;
	int component = quantity < first ? 0 : 1 + (int) ((quantity - first) / record_length(basis));
	size_t place = quantity < first ? 1 + quantity : (quantity - first) % record_length(basis);

	if (place == 0)
		return (PosteriorRow){TEXT("size"), component};

	bool is_mean = place <= terms;
	size_t term = place - 1 - (is_mean ? 0 : terms);

	return (PosteriorRow){is_mean ? TEXT("mean") : TEXT("sd"), component, basis->terms[term],
						  basis->levels[term]};
}

static Bounds
column_interval(Matrix quantities, size_t q, double confidence)
{
	double *column = NEW_ARRAY(double, quantities.rows);

	for (size_t i = 0; i < quantities.rows; i++)
		column[i] = matrix_row(quantities, i)[q];

	Bounds interval = central_interval(column, quantities.rows, confidence);

	host_free(column);
	return interval;
}

Table *
read_mixture_posterior(const Model *model, const ReaderArguments *arguments)
{
	Mixture mixture = mixture_open(model, ANY_COUNT);
	Matrix quantities = mixture_quantities(&mixture);
	Matrix priors = matrix_of((double *) mixture.prior_quantities, PRIOR_DRAWS, quantities.columns);
	Table *table = posterior_new();

	for (size_t q = 0; q < shown_quantities(&mixture); q++)
	{
		PosteriorRow row = name_quantity(&mixture.basis, q);

		row.summary = mixture.summaries[q];
		row.interval = column_interval(quantities, q, arguments->confidence);
		row.prior = row.term.bytes ? column_interval(priors, q, arguments->confidence) : NO_BOUNDS;
		row.converged = mixture.converged && !(row.summary.rhat > WORST_SEGMENT_RHAT);
		posterior_add(table, &row);
	}
	return table;
}

Table *
read_mixture_draws(const Model *model, const ReaderArguments *arguments)
{
	Mixture mixture = mixture_open(model, ANY_COUNT);
	Matrix quantities = mixture_quantities(&mixture);
	Table *table = TABLE_NEW(draw_columns);

	for (size_t draw = 0; draw < quantities.rows; draw++)
	{
		for (size_t q = 0; q < shown_quantities(&mixture); q++)
		{
			PosteriorRow name = name_quantity(&mixture.basis, q);

			TABLE_ADD(table, {.integer = (int64_t) draw + 1}, {.integer = mixture.origins[draw]},
					  {.text = name.part},
					  {.integer = name.component > 0 ? name.component : NO_INTEGER},
					  {.text = name.term}, {.text = name.level},
					  {.number = matrix_row(quantities, draw)[q]});
		}
		host_check_interrupts();
	}
	return table;
}

Table *
read_mixture_segments(const Model *model, const ReaderArguments *arguments)
{
	MixtureShape shape = mixture_open(model, ANY_COUNT).draws.shape;
	Profiles profiles = model_profiles(model, shape);
	size_t stride = AT_COEFFICIENTS + shape.width;
	Table *table = TABLE_NEW(segment_columns);

	if (profiles.count == 0)
		FAIL(PROBLEM_BAD_ARGUMENT, "this model keeps nothing about its users",
			 .hint = "Fit it without setting the option \"users\" to false.");
	for (size_t user = 0; user < profiles.count; user++)
	{
		double total = 0;

		for (size_t k = 0; k < shape.components; k++)
			total += profile_value(&profiles, user, k * stride + AT_MEMBERSHIP);
		for (size_t k = 0; k < shape.components; k++)
			TABLE_ADD(
				table, {.text = profiles.names[user]}, {.integer = (int64_t) k + 1},
				{.number = profile_value(&profiles, user, k * stride + AT_MEMBERSHIP) / total});
		host_check_interrupts();
	}
	return table;
}

Table *
read_mixture_comparison(const Model *model, const ReaderArguments *arguments)
{
	return model_comparison(model);
}

Table *
read_mixture_metrics(const Model *model, const ReaderArguments *arguments)
{
	return model_metrics(model, "metrics");
}

void
summarize_mixture(const Model *model, Writer *out)
{
	static const char *const compared[] = {
		"components", "held_out_log_likelihood", "gain", "std_error", "bic", "best", NULL};
	static const char *const described[] = {"part", "component", "term", "level", "mean",
											"low",  "high",      "rhat", "ess",   NULL};
	Mixture mixture = mixture_open(model, ANY_COUNT);
	const Table *metrics = model_metrics(model, "metrics");

	write_string(out, formatted("%.0f rows of %.0f users, with %.0f conversions; the %s prior\n",
								metrics_get(metrics, "rows"), metrics_get(metrics, "users"),
								metrics_get(metrics, "conversions"),
								text_copy(mixture.prior_name).bytes));
	write_string(out, formatted("%s after %.0f chains of %.0f draws: R-hat up to %.3f, ESS from "
								"%.0f\n\n",
								mixture.converged ? "Converged" : "NOT CONVERGED",
								metrics_get(metrics, "chains"), metrics_get(metrics, "iterations"),
								metrics_get(metrics, "max_rhat"), metrics_get(metrics, "min_ess")));
	table_print(out, model_comparison(model), compared, MOST_COMPONENTS);
	write_string(out, "\n");
	table_print(out, read_mixture_posterior(model, &(ReaderArguments){0.95}), described, SIZE_MAX);
}
