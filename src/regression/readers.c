/*
 * readers.c
 *		A regression's coefficients, effects and summary.
 */
#include "design/centring.h"
#include "numeric/distributions.h"
#include "regression/effects.h"
#include "regression/stored.h"

#define MOST_SUMMARY_ROWS 200

/* Tests and intervals use t for a linear model, and else the normal distribution. */
typedef struct Reference
{
	double df;
	double critical;
} Reference;

typedef struct Wald
{
	double statistic;
	double p;
	double low;
	double high;
} Wald;

static Reference
reference_of(const Stored *stored, const ReaderArguments *arguments)
{
	double df =
		stored->method == METHOD_LINEAR ? metrics_get(stored->metrics, "residual_df") : INFINITY;

	return (Reference){df, critical_value(arguments->confidence, df)};
}

static Wald
wald_of(double estimate, double error, Reference reference)
{
	return (Wald){estimate / error, 2 * t_tail(fabs(estimate / error), reference.df),
				  estimate - reference.critical * error, estimate + reference.critical * error};
}

static void
add_coefficients(Table *table, const Stored *stored, PartName name, Reference reference)
{
	static const char *const notes[] = {NULL, "aliased", "separated", "separated", "separated"};
	static const double limits[] = {0, NAN, INFINITY, -INFINITY, NAN};
	const Part *part = &stored->parts[name];
	const Design *design = part->design;
	double *estimates = NEW_ARRAY(double, design->column_count);
	bool has_odds = name != PART_PRECISION && stored->family->mean == logit_family.mean;

	memcpy(estimates, part->coefficients.values, design->column_count * sizeof(double));
	design_uncentre(design, estimates);
	for (size_t t = 0; t < design->term_count; t++)
	{
		const DesignTerm *term = &design->terms[t];

		for (size_t j = term->first; j < term->first + term->width; j++)
		{
			Standing standing = part->standings[j];
			double estimate = standing == STANDING_ESTIMATED ? estimates[j] : limits[standing];
			Wald wald = wald_of(estimate, part->errors[j], reference);

			TABLE_ADD(table, {.text = text_of(part_names[name])}, {.text = term->name},
					  {.text = design_level_name(design, term, j)}, {.number = estimate},
					  {.number = part->errors[j]}, {.number = wald.statistic}, {.number = wald.p},
					  {.number = wald.low}, {.number = wald.high},
					  {.number = has_odds ? exp(estimate) : NAN},
					  {.number = has_odds ? exp(wald.low) : NAN},
					  {.number = has_odds ? exp(wald.high) : NAN}, {.number = part->inflations[t]},
					  {.number = part->adjusted_inflations[t]},
					  {.text = notes[standing] ? text_of(notes[standing]) : NO_TEXT});
		}
	}
}

Table *
read_coefficients(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"part", COLUMN_TEXT},        {"term", COLUMN_TEXT},
									 {"level", COLUMN_TEXT},       {"estimate", COLUMN_NUMBER},
									 {"std_error", COLUMN_NUMBER}, {"statistic", COLUMN_NUMBER},
									 {"p_value", COLUMN_NUMBER},   {"low", COLUMN_NUMBER},
									 {"high", COLUMN_NUMBER},      {"odds_ratio", COLUMN_NUMBER},
									 {"odds_low", COLUMN_NUMBER},  {"odds_high", COLUMN_NUMBER},
									 {"vif", COLUMN_NUMBER},       {"adjusted_vif", COLUMN_NUMBER},
									 {"note", COLUMN_TEXT}};
	Stored stored = stored_regression(model, "coefficients");
	Reference reference = reference_of(&stored, arguments);
	Table *table = TABLE_NEW(columns);

	for (PartName name = PART_MEAN; name < PARTS; name++)
		if (stored.parts[name].design)
			add_coefficients(table, &stored, name, reference);
	return table;
}

Table *
read_marginal_effects(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {
		{"effect", COLUMN_TEXT},      {"method", COLUMN_TEXT},   {"outcome", COLUMN_TEXT},
		{"term", COLUMN_TEXT},        {"level", COLUMN_TEXT},    {"estimate", COLUMN_NUMBER},
		{"std_error", COLUMN_NUMBER}, {"low", COLUMN_NUMBER},    {"high", COLUMN_NUMBER},
		{"statistic", COLUMN_NUMBER}, {"p_value", COLUMN_NUMBER}};

	if (!model_has(model, "effects.term"))
		FAIL(PROBLEM_BAD_ARGUMENT, "the model was fitted without effects",
			 .hint = "Fit it again without the option \"effects\": false.");

	Stored stored = stored_regression(model, "effects");
	Reference reference = reference_of(&stored, arguments);
	const Table *effects = model_table(model, "effects", effect_columns, COUNT_OF(effect_columns));
	Table *table = TABLE_NEW(columns);

	for (size_t row = 0; row < effects->row_count; row++)
	{
		const Cell *cells = effects->cells + row * effects->column_count;
		Wald wald = wald_of(cells[3].number, cells[4].number, reference);

		TABLE_ADD(table, {.text = TEXT("ame")}, {.text = text_of(model_kind(model)->name)},
				  cells[0], cells[1], cells[2], cells[3], cells[4], {.number = wald.low},
				  {.number = wald.high}, {.number = wald.statistic}, {.number = wald.p});
		host_check_interrupts();
	}
	return table;
}

/* A line of figures: pairs of a label and a metric's name, ending with NULL. */
static void
write_figures(Writer *out, const Table *metrics, const char *const *pairs)
{
	size_t start = out->length;

	for (; *pairs; pairs += 2)
	{
		double value = metrics_get(metrics, pairs[1]);

		if (!isnan(value))
			write_string(out, formatted("%s%s %s", out->length > start ? ", " : "", pairs[0],
										number_for_people(value, 4)));
	}
	if (out->length > start)
		write_string(out, "\n");
}

#define WRITE_FIGURES(out, metrics, ...)                                                           \
	write_figures(out, metrics, (const char *const[]){__VA_ARGS__, NULL})

static bool
has_text(const Table *table, const char *name)
{
	size_t column = table_column(table, name);

	for (size_t row = 0; row < table->row_count; row++)
		if (table_cell(table, row, column).text.bytes)
			return true;
	return false;
}

static void
write_coefficients(Writer *out, const Model *model, const Stored *stored)
{
	const Table *table = read_coefficients(model, &(ReaderArguments){0.95});
	const char *names[10] = {0};
	size_t count = 0;

	if (stored->method == METHOD_BETA)
		names[count++] = "part";
	names[count++] = "term";
	if (has_text(table, "level"))
		names[count++] = "level";
	names[count++] = "estimate";
	if (!is_penalised(stored))
	{
		names[count++] = "std_error";
		names[count++] = "statistic";
		names[count++] = "p_value";
	}
	if (stored->family == &logit_family)
		names[count++] = "odds_ratio";
	if (has_text(table, "note"))
		names[count] = "note";
	table_print(out, table, names, MOST_SUMMARY_ROWS);
}

void
summarize_regression(const Model *model, Writer *out)
{
	static const char *const titles[METHODS] = {"Logistic regression", "Probit regression",
												"Linear regression", "Beta regression",
												"LASSO logistic regression"};
	static const char *const errors[] = {"", ", with robust errors (HC0)",
										 ", with robust errors (HC1)", ", with clustered errors"};
	static const char *const boundaries[] = {"", ", inflated at 0 and 1", ", squeezed"};
	Stored stored = stored_regression(model, "summary");
	const Table *metrics = stored.metrics;
	bool is_refitted = stored.method == METHOD_LASSO && !is_penalised(&stored);

	write_string(out,
				 formatted("%s%s%s%s\n", titles[stored.method], is_refitted ? ", refitted" : "",
						   boundaries[stored.heading.boundary], errors[stored.heading.errors]));
	write_bytes(out, stored.heading.formula.bytes, stored.heading.formula.length);
	write_string(out, "\n\n");
	write_coefficients(out, model, &stored);
	write_string(out, "\n");
	WRITE_FIGURES(out, metrics, "Observations", "n", "rows dropped for NULLs", "dropped_rows",
				  "clusters", "clusters");
	WRITE_FIGURES(out, metrics, "Lambda", "lambda", "non-zero columns", "nonzero", "folds",
				  "folds");
	WRITE_FIGURES(out, metrics, "Log-likelihood", "log_likelihood", "AIC", "aic", "BIC", "bic");
	WRITE_FIGURES(out, metrics, "McFadden R2", "mcfadden_r2", "AUC", "auc", "binned AUC",
				  "auc_binned");
	WRITE_FIGURES(out, metrics, "Residual sd", "residual_sd", "R2", "r_squared", "adjusted R2",
				  "adj_r_squared");
	WRITE_FIGURES(out, metrics, "Zeros", "zeros", "ones", "ones", "pseudo-R2", "pseudo_r2",
				  "precision", "phi");
	WRITE_FIGURES(out, metrics, "Likelihood ratio p", "lr_p", "Hosmer-Lemeshow p", "hl_p",
				  "binned Hosmer-Lemeshow p", "hl_p_binned", "le Cessie p", "lecessie_p");
}
