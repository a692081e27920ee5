/*
 * identify.c
 *		Aliased columns and separated rows.
 *
 * Rows are separated if some direction d has x'd >= 0 on every success and
 * x'd <= 0 on every failure, without being 0 on all (Albert and Anderson, 1984).
 * A level with one class gives such a direction at once.  Any other shows as the
 * step that Newton's method keeps taking when the likelihood has stopped rising.
 */
#include "regression/identify.h"

#include "design/centring.h"

#define MOST_NAMED 10

#define LEAST_LARGEST_MARGIN 0.1
#define WRONG_SIDE_SHARE 1e-6
#define NEGLIGIBLE_MARGIN 1e-4

typedef struct CensusScan
{
	Pass *pass;
	Coefficients coefficients;
	Census census;
	Symmetric gram;
	double *sums;       /* X'w */
	double *classes[2]; /* X' (the row has failures), X' (it has successes) */
} CensusScan;

typedef struct MarginScan
{
	Pass *pass;
	Coefficients coefficients;
	const double *step;
	double least;
	double most;
} MarginScan;

static void
count_block(const char *packed, size_t count, void *context)
{
	CensusScan *scan = context;
	Pass *pass = scan->pass;
	RowTerms *rows = pass->rows;

	pass_load(pass, packed, count);
	scan->census.separated_weight += pass_drop_separated(pass, scan->coefficients);
	scan->census.weight += sum_of(rows->w, count);
	for (size_t p = 0; p < pass->regression->family->predictor_count; p++)
	{
		memcpy(rows->u[p], rows->w, count * sizeof(double));
		cross_add(pass->crosses[2 * p], rows->w, scan->gram);
	}
	pass_add_gradient(pass, scan->sums);
	for (int class = 0; class < 2 && scan->classes[class]; class ++)
	{
		for (size_t i = 0; i < count; i++)
			rows->u[0][i] = rows->w[i] > 0 && rows->y[i] != 1 - class;
		pass_add_gradient(pass, scan->classes[class]);
	}
}

/* 1 where there are only successes, -1 where only failures, and else 0. */
static int
purity(double failures, double successes)
{
	return (successes > 0) - (failures > 0);
}

/* The reference level is the intercept less all the others. */
static bool
add_pure_levels(const CensusScan *scan, const DesignTerm *term, const bool *left_out,
				double *direction)
{
	const double *failures = scan->classes[0];
	const double *successes = scan->classes[1];
	bool has_reference = scan->pass->regression->designs[0]->has_intercept && term->term.count == 1;
	bool found = false;

	for (size_t j = term->first; j < term->first + term->width; j++)
	{
		int sign = left_out[j] ? 0 : purity(failures[j], successes[j]);

		direction[j] = sign;
		found |= sign != 0;
		has_reference &= !left_out[j] || failures[j] + successes[j] == 0;
	}

	int sign = purity(failures[0] - sum_of(failures + term->first, term->width),
					  successes[0] - sum_of(successes + term->first, term->width));

	if (!has_reference || sign == 0)
		return found;
	direction[0] += sign;
	for (size_t j = term->first; j < term->first + term->width; j++)
		direction[j] -= left_out[j] ? 0 : sign;
	return true;
}

static double *
pure_direction(const CensusScan *scan, const bool *left_out)
{
	const Design *design = scan->pass->regression->designs[0];
	double *direction = NEW_ZEROS(double, design->column_count);
	bool found = false;

	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		if (term->is_sparse && !term->has_numbers)
			found |= add_pure_levels(scan, term, left_out, direction);
	return found ? direction : NULL;
}

void
reject_large_term(const char *term)
{
	FAIL(PROBLEM_OUT_OF_RANGE, formatted("term %s is too large to fit", term),
		 .hint = "Rescale its columns in the query.");
}

static double *
least_pivots(const CensusScan *scan, double share)
{
	const Pass *pass = scan->pass;
	double *least = NEW_ARRAY(double, pass->shape.size);

	for (size_t j = 0; j < pass->shape.size; j++)
	{
		size_t p = predictor_of(pass, j);
		bool is_about_mean = pass->regression->designs[p]->has_intercept && j > pass->firsts[p];
		double squares = symmetric_get(scan->gram, j, j);
		double of_mean = is_about_mean ? scan->sums[j] * (scan->sums[j] / scan->census.weight) : 0;

		if (!isfinite(squares))
			reject_large_term(describe_parameter(pass, j));
		least[j] = GREATER(share * (squares - of_mean), NOISE_SHARE * squares);
	}
	return least;
}

static size_t
count_marked(const bool *marks, size_t count)
{
	size_t marked = 0;

	for (size_t j = 0; j < count; j++)
		marked += marks[j];
	return marked;
}

static void
merge_census(CensusScan *scan)
{
	Shards *shards = shards_of(scan->pass);
	Shape shape = scan->pass->shape;

	shards_add(shards, &scan->census.weight, 1);
	shards_add(shards, &scan->census.separated_weight, 1);
	shards_add(shards, scan->gram.rows, shape_length(shape));
	shards_add(shards, scan->sums, shape.size);
	for (size_t i = 0; i < COUNT_OF(scan->classes) && scan->classes[i]; i++)
		shards_add(shards, scan->classes[i], shape.size);
	shards_merge(shards, "census");
}

Census
take_census(Pass *pass, Coefficients coefficients, double share, bool *left_out)
{
	const Regression *regression = pass->regression;
	size_t size = pass->shape.size;
	size_t already_out = count_marked(left_out, size);
	CensusScan scan = {pass, coefficients, .gram = symmetric_zeros(pass->shape),
					   .sums = NEW_ZEROS(double, size)};

	if (regression->family->is_binary && regression->designs[0]->sparse_count > 0)
		for (int class = 0; class < 2; class ++)
			scan.classes[class] = NEW_ZEROS(double, size);
	frame_scan(regression->frame, count_block, &scan);
	pass_finish_information(pass, scan.gram);
	merge_census(&scan);
	if (scan.census.weight > 0)
		mark_dependent_columns(scan.gram, least_pivots(&scan, share), left_out);
	scan.census.newly_left_out = count_marked(left_out, size) - already_out;
	if (scan.classes[0])
		scan.census.pure_direction = pure_direction(&scan, left_out);
	host_free(scan.gram.rows);
	return scan.census;
}

static bool
has_aliased_anchor(const DesignTerm *term, const bool *left_out)
{
	for (size_t i = 0; i < term->anchor_count; i++)
		for (size_t j = 0; j < term->width; j++)
			if (left_out[term->anchors[i].first + j] && !left_out[term->first + j])
				return true;
	return false;
}

const Regression *
without_aliased_anchors(const Pass *pass, const bool *left_out)
{
	Regression *copy = NULL;

	for (size_t p = 0; p < pass->regression->family->predictor_count; p++)
	{
		const Design *design = pass->regression->designs[p];
		Design *changed = NULL;

		for (size_t t = 0; t < design->term_count; t++)
		{
			if (!has_aliased_anchor(&design->terms[t], left_out + pass->firsts[p]))
				continue;
			copy = copy ? copy : COPY_OF(pass->regression, 1);
			if (!changed)
			{
				copy->designs[p] = changed = COPY_OF(design, 1);
				changed->terms = COPY_OF(design->terms, design->term_count);
			}
			changed->terms[t].centre = 0;
			changed->terms[t].anchor_count = 0;
			set_zero(changed->terms[t].shifts, MOST_TERM_VARIABLES);
		}
	}
	return copy;
}

static double
term_reach(const Frame *frame, const Design *design, const DesignTerm *term)
{
	double low = 1, high = 1;

	for (size_t i = 0; i < term->term.count; i++)
	{
		Variable variable = design->variables[term->term.variables[i]].variable;

		if (is_factor(variable))
			continue;

		NumberSummary x = {frame->numbers[variable.slot].low - term->shifts[i],
						   frame->numbers[variable.slot].high - term->shifts[i]};
		double least = fmin(fmin(low * x.low, low * x.high), fmin(high * x.low, high * x.high));

		high = fmax(fmax(low * x.low, low * x.high), fmax(high * x.low, high * x.high));
		low = least;
	}
	return fmax(fabs(low - term->centre), fabs(high - term->centre));
}

double *
column_reaches(const Pass *pass)
{
	const Regression *regression = pass->regression;
	double *reaches = NEW_ARRAY(double, pass->shape.size);
	double *next = reaches;

	for (size_t p = 0; p < regression->family->predictor_count; p++)
	{
		const Design *design = regression->designs[p];

		for (size_t t = 0; t < design->term_count; t++)
		{
			double reach = term_reach(regression->frame, design, &design->terms[t]);

			for (size_t j = 0; j < design->terms[t].width; j++)
				*next++ = reach;
		}
	}
	return reaches;
}

static void
measure_margins(const char *packed, size_t count, void *context)
{
	MarginScan *scan = context;
	RowTerms *rows = scan->pass->rows;
	double *margins = rows->u[0];

	pass_load(scan->pass, packed, count);
	pass_drop_separated(scan->pass, scan->coefficients);
	block_times(scan->pass->blocks[0], scan->step, margins);
	for (size_t i = 0; i < count; i++)
		for (int class = 0; class < 2 && rows->w[i] > 0; class ++)
			if (rows->y[i] != 1 - class)
			{
				scan->least = fmin(scan->least, class ? margins[i] : -margins[i]);
				scan->most = fmax(scan->most, class ? margins[i] : -margins[i]);
			}
}

double *
separating_direction(Pass *pass, Coefficients coefficients, const double *step,
					 const double *reaches)
{
	size_t size = pass->shape.size;
	MarginScan scan = {pass, coefficients, step};
	double bound = 0;

	for (size_t j = 0; j < size; j++)
		bound += fabs(step[j]) * reaches[j];
	if (bound < LEAST_LARGEST_MARGIN)
		return NULL;
	scan.step = shards_agree(shards_of(pass), step, size);
	frame_scan(pass->regression->frame, measure_margins, &scan);
	shards_least(shards_of(pass), &scan.least, 1);
	shards_greatest(shards_of(pass), &scan.most, 1);
	shards_merge(shards_of(pass), "margins");
	if (scan.most < LEAST_LARGEST_MARGIN ||
		scan.least < -fmin(WRONG_SIDE_SHARE * scan.most, NEGLIGIBLE_MARGIN))
		return NULL;

	double *direction = NEW_ARRAY(double, size);

	for (size_t j = 0; j < size; j++)
		direction[j] = fabs(step[j]) * reaches[j] > NEGLIGIBLE_MARGIN ? step[j] : 0;
	return direction;
}

void
mark_separated(const Design *design, const double *direction, Standing *standings)
{
	double *written = NEW_ARRAY(double, design->column_count);

	memcpy(written, direction, design->column_count * sizeof(double));
	design_uncentre(design, written);
	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		for (size_t j = term->first; j < term->first + term->width; j++)
			if (fabs(written[j]) > (term->has_numbers ? 0 : NEGLIGIBLE_MARGIN) &&
				standings[j] == STANDING_ESTIMATED)
				standings[j] = written[j] > 0 ? STANDING_RISING : STANDING_FALLING;
}

const char *
name_columns(const Fit *fit, Standing low, Standing high)
{
	Writer names = writer_create();
	size_t count = 0;

	for (size_t j = 0; j < fit->pass->shape.size; j++)
		if (fit->standings[j] >= low && fit->standings[j] <= high && count++ < MOST_NAMED)
			write_string(
				&names, formatted("%s%s", count > 1 ? ", " : "", describe_parameter(fit->pass, j)));
	if (count > MOST_NAMED)
		write_string(&names, formatted(" and %zu more", count - MOST_NAMED));
	return count > 0 ? text_copy(writer_text(&names)).bytes : NULL;
}

void
warn_of_standings(const Fit *fit)
{
	const char *aliased = name_columns(fit, STANDING_ALIASED, STANDING_ALIASED);
	const char *separated = name_columns(fit, STANDING_RISING, STANDING_UNDETERMINED);

	if (aliased)
		WARN(formatted("aliased terms have no estimate: %s", aliased),
			 "Each is constant, or a combination of the terms before it.");
	if (separated)
		WARN(formatted("separation of %s by %s", quoted(fit->regression->outcome), separated),
			 "These predict some rows exactly, so their estimates are infinite. The other "
			 "estimates come from the other rows.",
			 "Pool rare levels, or use lasso_agg.");
}
