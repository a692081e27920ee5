/*
 * propensity_fits.c
 *		Fits the regressions of a comparison, or says why the arms cannot be compared.
 */
#include "regression/propensity.h"

/* A weight is 1 over the chance of the row's own arm. */
#define LEAST_CHANCE 1e-5
#define MOST_TRIMMINGS 10

#define TRIM_HINT "or set the option \"trim\" to estimate the effect for the other rows."

typedef struct Arm
{
	const Layout *layout;
	size_t slot; /* of the treatment */
	double value;
} Arm;

typedef struct Screening
{
	double trim;
	Collection *kept; /* if rows are being trimmed */
	double least_chance;
} Screening;

typedef struct LevelCount
{
	Arm arm;
	double **rows; /* in the arm, by slot and code */
} LevelCount;

static void
keep_arm(const void *context, const char *rows, size_t count, double *y, double *w)
{
	const Arm *arm = context;
	size_t row_size = arm->layout->format->row_size;
	const char *at = rows + number_offset(arm->layout, arm->slot);

	for (size_t i = 0; i < count; i++)
		w[i] *= *(const PackedNumber *) (at + i * row_size) == arm->value;
}

static Regression *
regression_of(const Frame *frame, const Family *family, const Design *design, Variable response)
{
	Regression *regression = NEW(Regression);

	*regression = (Regression){frame,
							   family,
							   {design},
							   variable_name(response),
							   response.slot,
							   NO_SLOT,
							   .is_tentative = true};
	return regression;
}

static void
count_levels(const char *rows, size_t count, void *context)
{
	const LevelCount *counts = context;
	const Layout *layout = counts->arm.layout;

	for (size_t i = 0; i < count; i++, rows += layout->format->row_size)
		for (size_t j = 0; j < layout->labels.count; j++)
			counts->rows[j][row_code(layout, rows, j)] +=
				row_number(layout, rows, counts->arm.slot) == counts->arm.value;
}

/* As in "g = b has no untreated row", or NULL if each level of the design is in both arms. */
static const char *
find_lonely_level(const Comparison *comparison, const Design *design)
{
	const Layout *layout = comparison->frame->layout;

	for (int arm = 0; arm < 2; arm++)
	{
		LevelCount counts = {{layout, comparison->treatment.slot, arm},
							 NEW_ARRAY(double *, layout->labels.count)};

		for (size_t j = 0; j < layout->labels.count; j++)
			counts.rows[j] = NEW_ZEROS(double, layout->format->dictionaries[j]->count);
		frame_scan(comparison->frame, count_levels, &counts);
		for (const DesignVariable *v = design->variables;
			 v < design->variables + design->variable_count; v++)
			for (size_t k = 0; is_factor(v->variable) && k < v->levels.count; k++)
				if (counts.rows[v->variable.slot][v->levels.codes[k]] == 0)
					return formatted("%.*s = %.*s has no %s row", (int) v->variable.column.length,
									 v->variable.column.bytes, (int) v->levels.names[k].length,
									 v->levels.names[k].bytes, arm ? "treated" : "untreated");
	}
	return NULL;
}

/* The columns but the intercept whose estimate is infinite. */
static const char *
name_separators(const Fit *fit)
{
	Writer names = writer_create();

	for (size_t j = 1; j < fit->pass->shape.size && names.length < 200; j++)
		if (fit->standings[j] == STANDING_RISING || fit->standings[j] == STANDING_FALLING)
			write_string(&names, formatted("%s%s", names.length ? ", " : "",
										   describe_parameter(fit->pass, j)));
	return text_copy(writer_text(&names)).bytes;
}

static Problem
describe_failure(const Fit *fit)
{
	const char *name = quoted(fit->regression->outcome);

	if (fit->coefficients.direction_count == 0)
		return (Problem){formatted("the model of %s did not converge", name), NULL,
						 "Look for extreme values, and for terms that nearly repeat each other."};
	return (Problem){
		formatted("%s is separated by %s", name, name_separators(fit)),
		"These terms predict it exactly, so the arms have nothing in common to compare.",
		"Leave out what is derived from the treatment or the outcome, or add rows."};
}

static void
screen_rows(Pass *pass, void *context)
{
	Screening *screening = context;
	const RowTerms *rows = pass->rows;
	size_t row_size = pass->regression->frame->layout->format->row_size;
	double e[BLOCK_ROWS], slope[BLOCK_ROWS];

	pass->regression->family->mean(rows->eta[0], rows->count, e, slope);
	for (size_t i = 0; i < rows->count; i++)
	{
		double chance = rows->y[i] * e[i] + (1 - rows->y[i]) * (1 - e[i]);

		screening->least_chance = LESSER(screening->least_chance, chance);
		if (screening->kept && fmin(e[i], 1 - e[i]) >= screening->trim)
			memcpy(store_add(&screening->kept->store, row_size),
				   pass->blocks[0]->rows + i * row_size, row_size);
	}
}

static Problem
check_overlap(const Comparison *comparison, const Fit *fit)
{
	Screening screening = {.least_chance = 1};

	if (!fit->factor || fit->coefficients.direction_count > 0)
	{
		const char *level = find_lonely_level(comparison, fit->regression->designs[0]);

		if (!fit->factor && (!level || fit->separated_weight == comparison->frame->weight))
			return describe_failure(fit);
		return (Problem){
			level ? formatted("no overlap: %s", level)
				  : formatted("no overlap: %s is separated by %s", quoted(fit->regression->outcome),
							  name_separators(fit)),
			formatted("Rows with no counterpart in the other arm: %.15g.", fit->separated_weight),
			"Pool rare levels, " TRIM_HINT};
	}
	pass_scan(fit->pass, fit->coefficients, screen_rows, &screening);
	if (screening.least_chance >= LEAST_CHANCE)
		return (Problem){0};
	return (Problem){"no overlap: a row was almost certain to be in the other arm",
					 formatted("Its weight would be %.3g.", 1 / screening.least_chance),
					 "Look for extreme values, " TRIM_HINT};
}

/* Each factor keeps its reference level, unless trimming took all of that. */
static TextPairs
surviving_references(const Frame *before, Collection *kept)
{
	const Layout *layout = before->layout;
	const Frame *after = frame_create(kept, (TextPairs){0});
	Text *columns = NEW_ARRAY(Text, layout->labels.count),
		 *levels = NEW_ARRAY(Text, layout->labels.count);
	size_t count = 0;

	for (size_t j = 0; j < layout->labels.count; j++)
		for (size_t k = 0; k < after->levels[j].count; k++)
			if (after->levels[j].codes[k] == before->levels[j].codes[0])
			{
				columns[count] = layout->labels.items[j].variable.column;
				levels[count++] = before->levels[j].names[0];
			}
	return (TextPairs){columns, levels, count};
}

static Problem
none_left(const char *row, double trim)
{
	return (Problem){formatted("trimming leaves no %s", row),
					 formatted("None has a propensity between %g and %g.", trim, 1 - trim),
					 "Make the option \"trim\" smaller."};
}

/* Returns whether rows were left out and both arms remain.  A lost arm is an obstacle. */
static bool
trim_rows(Comparison *comparison, const Fit *fit, double trim)
{
	Screening screening = {trim, NEW(Collection)};

	collection_start(screening.kept, comparison->frame->layout);
	screening.kept->dropped_rows = comparison->frame->dropped_rows;
	pass_scan(fit->pass, fit->coefficients, screen_rows, &screening);

	uint64_t kept = store_row_count(&screening.kept->store);

	if (kept == comparison->frame->row_count)
		return false;
	if (kept == 0)
	{
		comparison->obstacle = none_left("row", trim);
		return false;
	}
	comparison->trimmed_weight += comparison->frame->weight;
	comparison->frame =
		frame_create(screening.kept, surviving_references(comparison->frame, screening.kept));
	comparison->trimmed_weight -= comparison->frame->weight;

	NumberSummary d = comparison->frame->numbers[comparison->treatment.slot];

	if (d.low == d.high)
		comparison->obstacle = none_left(d.low ? "untreated row" : "treated row", trim);
	return d.low != d.high;
}

static Problem
too_few(const char *rows, double weight, size_t columns)
{
	return (Problem){
		formatted("too few %s for the model", rows),
		formatted("There are %.15g, and its %zu coefficients need more.", weight, columns),
		"Add rows, or leave out terms."};
}

/* Trims once, and again only while the refitted propensity leaves no overlap. */
Comparison
compare_selection(const Frame *frame, Variable treatment, const FormulaPart *terms, Link link,
				  double trim)
{
	const Family *family = link == LINK_PROBIT ? &probit_family : &logit_family;
	Comparison comparison = {frame, treatment};

	for (int trimmings = 0;; trimmings++)
	{
		const Design *design = design_create(comparison.frame, terms, CENTRED);
		const Fit *fit = regression_fit(regression_of(comparison.frame, family, design, treatment));

		comparison.fits[NUISANCE_PROPENSITY] = fit;
		comparison.arm_weights[1] = fit->totals.weight * fit->totals.mean;
		if (comparison.frame->layout->weight_slot == NO_SLOT)
			comparison.arm_weights[1] = round(comparison.arm_weights[1]);
		comparison.arm_weights[0] = fit->totals.weight - comparison.arm_weights[1];
		comparison.obstacle = check_overlap(&comparison, fit);

		/* So few rows are separated by chance, and then no term is to blame. */
		if (comparison.obstacle.message &&
			comparison.frame->weight <= 2 * (double) design->column_count)
			comparison.obstacle = too_few("rows", comparison.frame->weight, design->column_count);
		if (trim == 0 || !fit->factor || trimmings == MOST_TRIMMINGS ||
			(trimmings > 0 && !comparison.obstacle.message) || !trim_rows(&comparison, fit, trim))
			return comparison;
	}
}

static const Design *
design_with_treatment(const Comparison *comparison, const FormulaPart *terms)
{
	size_t count = terms->terms.count, last = 0;
	FormulaPart part = {.terms = {NEW_ARRAY(Term, count + 1), count + 1, count + 1}};

	for (size_t i = 0; i < count; i++)
	{
		Term term = part.terms.items[i] = terms->terms.items[i];

		for (size_t j = 0; j < term.count; j++)
			last = GREATER(last, term.variables[j]);
	}

	/* The treatment takes the place of the formula's response. */
	Variable *variables = NEW_ARRAY(Variable, last + 1);

	memcpy(variables, terms->variables, (last + 1) * sizeof(Variable));
	variables[0] = comparison->treatment;
	part.variables = variables;
	part.terms.items[count] = (Term){1, {0}};
	return design_create(comparison->frame, &part, CENTRED);
}

/* An arm's model must predict for the other arm's rows too, so it needs all the columns. */
static Problem
check_arm(const Comparison *comparison, const Fit *fit, const char *rows)
{
	const Design *design = fit->regression->designs[0];

	for (size_t j = 0; j + 1 < design->column_count; j++)
	{
		if (fit->standings[j] != STANDING_ALIASED ||
			comparison->fits[NUISANCE_NAIVE]->standings[j] == STANDING_ALIASED)
			continue;

		const char *level = find_lonely_level(comparison, design);

		return (Problem){
			level ? formatted("no overlap: %s", level)
				  : formatted("no overlap: the treatment is separated by %s",
							  design_describe(design, j)),
			formatted("Among the %s it is constant, or follows from the other terms.", rows),
			"Leave it out, or put it in the treatment's formula too and set the option \"trim\"."};
	}
	return fit->factor ? (Problem){0} : describe_failure(fit);
}

static Problem
fit_arm(Comparison *comparison, int treated, const Family *family)
{
	const Fit *naive = comparison->fits[NUISANCE_NAIVE];
	const Design *design = naive->regression->designs[0];
	Regression *regression = regression_of(comparison->frame, family, design, comparison->outcome);
	const char *rows = treated ? "treated rows" : "untreated rows";
	Arm *arm = NEW(Arm);
	size_t columns = 0;

	*arm = (Arm){comparison->frame->layout, comparison->treatment.slot, treated};
	regression->adjust = keep_arm;
	regression->context = arm;
	for (size_t j = 0; j + 1 < design->column_count; j++)
		columns += naive->standings[j] != STANDING_ALIASED;

	if (comparison->arm_weights[treated] <= (double) columns)
		return too_few(rows, comparison->arm_weights[treated], columns);

	Totals totals = regression_totals(pass_create(regression));

	comparison->fits[treated] = NULL;
	comparison->constants[treated] = totals.low;
	if (totals.low == totals.high)
		return (Problem){0};
	comparison->fits[treated] = regression_fit(regression);
	return check_arm(comparison, comparison->fits[treated], rows);
}

void
compare_outcome(Comparison *comparison, Variable outcome, const FormulaPart *terms)
{
	NumberSummary y = comparison->frame->numbers[outcome.slot];
	bool is_binary = is_zero_or_one(y);
	const Design *design = design_with_treatment(comparison, terms);

	if (y.low == y.high)
	{
		comparison->obstacle = (Problem){formatted("outcome %s is always %g where the arms overlap",
												   quoted(variable_name(outcome)), y.low),
										 "It varies only among the rows that trimming left out.",
										 "Pool rare levels, or make the option \"trim\" smaller."};
		return;
	}
	comparison->outcome = outcome;
	comparison->fits[NUISANCE_NAIVE] = regression_fit(regression_of(
		comparison->frame, is_binary ? &probit_family : &linear_family, design, outcome));
	for (int treated = 0; treated < 2 && !comparison->obstacle.message; treated++)
		comparison->obstacle =
			fit_arm(comparison, treated, is_binary ? &logit_family : &linear_family);
}
