/*
 * parameters.c
 *		Decides which columns of a treatment model get a parameter, and names those.
 */
#include "regression/identify.h"
#include "treatment/design.h"

#define LEAST_ROWS_PER_PARAMETER 2

/* The lanes of the cross-products. */
#define ALL_ROWS 0
#define TREATED_ROWS 1

typedef struct Moments
{
	const TreatmentRows *rows;
	Sweep *products;
	double *lows;
	double *highs;
} Moments;

/* Columns in the order in which they are tried, and whether each follows from those before. */
typedef struct Lineup
{
	size_t columns[2 * MOST_TREATMENT_COLUMNS];
	bool is_dependent[2 * MOST_TREATMENT_COLUMNS];
	size_t count;
} Lineup;

/* Columns are centred or sparse, so 0 lies within each one's range. */
static Moments
find_moments(const TreatmentRows *rows)
{
	size_t columns = rows->column_count;
	Moments moments = {rows, sweeps_create(columns * columns), NEW_ZEROS(double, columns),
					   NEW_ZEROS(double, columns)};
	uint32_t numbers[COPULA_BLOCK];
	Lanes weights[SWEEP] = {0};

	for (size_t first = 0; first < rows->row_count; first += COPULA_BLOCK)
	{
		Stretch stretch = row_stretch(rows, first, numbers);

		stretch.end_entry = rows->width;
		memcpy(weights[ALL_ROWS], rows->weights + first, stretch.count * sizeof(double));
		memcpy(weights[TREATED_ROWS], rows->treated_weights + first,
			   stretch.count * sizeof(double));
		sweep_products(rows, stretch, weights, moments.products);
		for (size_t at = first * rows->width; at < (first + stretch.count) * rows->width; at++)
		{
			size_t c = rows->columns[at];

			moments.lows[c] = LESSER(moments.lows[c], rows->values[at]);
			moments.highs[c] = GREATER(moments.highs[c], rows->values[at]);
		}
	}
	return moments;
}

/* As observed, the modifiers' columns are 0 in untreated rows. */
static double
product(const Moments *moments, size_t a, size_t b, bool as_observed)
{
	bool is_treated = as_observed && GREATER(a, b) >= moments->rows->treatment_column;

	return moments->products[LESSER(a, b) * moments->rows->column_count + GREATER(a, b)]
							[is_treated ? TREATED_ROWS : ALL_ROWS];
}

static void
line_up(Lineup *lineup, size_t column, bool is_left_out)
{
	lineup->columns[lineup->count] = column;
	lineup->is_dependent[lineup->count++] = is_left_out;
}

static void
line_up_part(Lineup *lineup, const TreatmentDesign *design, Part part, size_t from)
{
	for (size_t j = from; j < design->designs[part]->column_count; j++)
		line_up(lineup, design->columns[part][j], design->is_aliased[part][j]);
}

static void
find_dependent(const Moments *moments, Lineup *lineup, bool as_observed)
{
	Symmetric gram = symmetric_zeros((Shape){lineup->count});
	double *least_pivots = NEW_ARRAY(double, lineup->count);

	for (size_t i = 0; i < lineup->count; i++)
	{
		for (size_t j = 0; j < lineup->count; j++)
			symmetric_row(gram, i)[j] =
				product(moments, lineup->columns[i], lineup->columns[j], as_observed);
		least_pivots[i] = ALIASED_SHARE * symmetric_get(gram, i, i);
	}
	mark_dependent_columns(gram, least_pivots, lineup->is_dependent);
}

static void
mark_aliased(TreatmentDesign *design, const Moments *moments, Part part)
{
	size_t count = design->designs[part]->column_count;
	Lineup *lineup = NEW(Lineup);

	design->is_aliased[part] = NEW_ZEROS(bool, count);
	line_up_part(lineup, design, part, 0);
	find_dependent(moments, lineup, false);
	memcpy(design->is_aliased[part], lineup->is_dependent, count * sizeof(bool));
	for (size_t j = 0; j < count; j++)
		if (design->is_aliased[part][j])
			NOTE(formatted("%s is left out of the model of %s",
						   describe_column(design, design->columns[part][j]),
						   quoted(design->plan->responses[part != PART_SELECTION].column)),
				 "It is constant, or a combination of the terms before it.");
}

/* Raises an error if a part's columns give away the treatment, or a modifier lacks an arm. */
static void
require_distinct_treatment(const TreatmentDesign *design, const Moments *moments, Part part)
{
	Lineup *lineup = NEW(Lineup), *before = NEW(Lineup);

	line_up(lineup, design->rows->treatment_column, false);
	line_up_part(lineup, design, part, 0);
	if (part == PART_COVARIATES)
		line_up_part(lineup, design, PART_MODIFIERS, 1);
	*before = *lineup;
	find_dependent(moments, lineup, true);
	for (size_t i = 0; i < lineup->count; i++)
	{
		const char *name = describe_column(design, lineup->columns[i]);

		if (lineup->is_dependent[i] == before->is_dependent[i])
			continue;
		if (lineup->columns[i] > design->rows->treatment_column)
			FAIL(PROBLEM_BAD_DATA, formatted("effect modifier %s cannot be estimated", name),
				 "A level of it has no treated row, or no untreated row.",
				 "Pool its rare levels, or do not multiply the treatment by it.");
		FAIL(PROBLEM_BAD_DATA, formatted("the treatment is separated by %s", name),
			 "With the terms before it, that column says exactly who is treated.",
			 "Leave out what is derived from the treatment.");
	}
}

/* By the selection's columns.  One that repeats or reshapes the outcome's is no instrument. */
static const bool *
find_instruments(const TreatmentDesign *design, const Moments *moments)
{
	const CausalFormulas *formulas = &design->plan->formulas;
	const Design *selection = design->designs[PART_SELECTION];
	bool *is_instrument = NEW_ARRAY(bool, selection->column_count);
	Lineup *lineup = NEW(Lineup);

	line_up_part(lineup, design, PART_COVARIATES, 0);
	line_up_part(lineup, design, PART_MODIFIERS, 1);

	size_t first = lineup->count;

	line_up_part(lineup, design, PART_SELECTION, 0);
	for (size_t j = 0; j < selection->column_count; j++)
		lineup->is_dependent[first + j] |= part_has_columns(
			&formulas->adjustment, &formulas->selection,
			formulas->selection.terms.items[design_term_of(selection, j) - selection->terms]);
	find_dependent(moments, lineup, false);
	for (size_t j = 0; j < selection->column_count; j++)
		is_instrument[j] = !lineup->is_dependent[first + j];
	return is_instrument;
}

/* Covariates are divided by their standard deviation, instruments and modifiers by their range. */
static Parameter
parameter_of(const TreatmentDesign *design, const Moments *moments, Part part, size_t j, Role role)
{
	const DesignTerm *term = design_term_of(design->designs[part], j);
	uint32_t column = (uint32_t) design->columns[part][j];
	double weight = product(moments, 0, 0, false);
	double mean = j == 0 ? 0 : product(moments, 0, column, false) / weight;
	double sd = sqrt(product(moments, column, column, false) / weight - mean * mean);
	double low = moments->lows[column], high = moments->highs[column];

	return (Parameter){.role = role,
					   .column = column,
					   .anchor = (uint32_t) design->columns[part][0],
					   .term_first = (uint32_t) design->columns[part][term->first],
					   .term_width = (uint32_t) term->width,
					   .mean = mean,
					   .scale = part == PART_MODIFIERS ? high - low : sd,
					   .low = low,
					   .high = high};
}

static size_t
add_parameter(TreatmentRows *rows, Parameter parameter)
{
	rows->parameters[rows->parameter_count] = parameter;
	return rows->parameter_count++;
}

static void
add_part(TreatmentDesign *design, const Moments *moments, Part part, const bool *is_instrument)
{
	static const Role roles[PART_COUNT] = {ROLE_SELECTION, ROLE_COVARIATE, ROLE_EFFECT};

	for (size_t j = 0; j < design->designs[part]->column_count; j++)
	{
		if (design->is_aliased[part][j])
			continue;

		Role role = part == PART_COVARIATES && j == 0 ? ROLE_INTERCEPT : roles[part];
		Parameter parameter = parameter_of(design, moments, part, j, role);

		parameter.is_instrument = part == PART_SELECTION && is_instrument[j];
		if (parameter.is_instrument)
			parameter.scale = parameter.high - parameter.low;
		design->instrument_count += parameter.is_instrument;
		design->rows->has_covariates |= role == ROLE_COVARIATE;
		add_parameter(design->rows, parameter);
	}
}

static void
require_enough_rows(const TreatmentDesign *design)
{
	size_t count = 3 * (size_t) design->rows->equations - 5;

	for (Part part = 0; part < PART_COUNT; part++)
		count += design->designs[part]->column_count;
	if (design->frame->weight < (double) (LEAST_ROWS_PER_PARAMETER * count))
		FAIL(PROBLEM_BAD_DATA, "too few rows for the model",
			 formatted("There are %.15g, and its %zu parameters need at least %zu.",
					   design->frame->weight, count, LEAST_ROWS_PER_PARAMETER * count),
			 "Add rows, or leave out terms.");
}

void
choose_parameters(TreatmentDesign *design)
{
	TreatmentRows *rows = design->rows;
	Moments moments = find_moments(rows);

	require_enough_rows(design);
	for (Part part = 0; part < PART_COUNT; part++)
		mark_aliased(design, &moments, part);
	require_distinct_treatment(design, &moments, PART_SELECTION);
	require_distinct_treatment(design, &moments, PART_COVARIATES);

	const bool *is_instrument = find_instruments(design, &moments);

	for (Part part = 0; part < PART_COUNT; part++)
	{
		rows->effect_parameter = rows->parameter_count;
		add_part(design, &moments, part, is_instrument);
	}
	if (rows->equations == 3)
	{
		add_parameter(rows, parameter_of(design, &moments, PART_COVARIATES, 0, ROLE_NEXT));
		add_parameter(rows, parameter_of(design, &moments, PART_MODIFIERS, 0, ROLE_NEXT));
		rows->carryover_parameter = add_parameter(rows, (Parameter){ROLE_CARRYOVER});
	}
	for (size_t k = 0; k < rows->effect_parameter; k++)
	{
		Parameter direct = rows->parameters[k];

		direct.role = ROLE_DIRECT;
		direct.is_instrument = false;
		if (rows->parameters[k].is_instrument)
			add_parameter(rows, direct);
	}
	add_parameter(rows, (Parameter){ROLE_DEPENDENCE});
}
