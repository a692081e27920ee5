/*
 * group.c
 *		The arithmetic on each row of a panel.
 */
#include "tvc/group.h"

/* Keeps exp() from overflowing, and weights from vanishing. */
#define LARGEST_LOG_MEAN 300.0
#define LARGEST_LOG_ODDS 35.0

#define MOST_EFFECT_STEPS 200
#define ROWS_PER_CHECK 4096

static size_t
table_length(const Group *group)
{
	return (group->equation->spline.knots + MOST_DEGREE + 1) * group->stride;
}

Group *
group_create(const Equation *equation, const double *curves, size_t width, const Scaling *scalings)
{
	Group *group = NEW(Group);
	size_t size = spline_size(equation->spline);

	*group = (Group){equation, width, scalings, round_up(equation->count + 1, QUAD)};
	group->spread = NEW_ZEROS(double, table_length(group));
	if (!curves)
		return group;
	group->table = NEW_ZEROS(double, table_length(group));
	for (size_t j = 0; j < equation->count; j++)
		for (size_t m = 0; m < size; m++)
			group->table[m * group->stride + equation->regressors[j].place] = curves[j * size + m];
	return group;
}

static void
make_room(Group *group, size_t count)
{
	double **columns[] = {&group->y,   &group->offsets, &group->trials,
						  &group->eta, &group->mu,      &group->weights};

	if (count <= group->capacity)
		return;
	if (group->capacity > 0)
	{
		host_free(group->sources);
		host_free(group->bases);
		host_free(group->z);
	}
	group->capacity = count = GREATER(count, 2 * group->capacity);
	group->sources = NEW_ARRAY(const double *, count);
	group->bases = NEW_ARRAY(Basis, count);
	group->z = NEW_ARRAY(double, (count * (group->stride + COUNT_OF(columns))));
	for (size_t first = 0; first < count; first += ROWS_PER_CHECK)
	{
		set_zero(group->z + first * group->stride,
				 LESSER(ROWS_PER_CHECK, count - first) * group->stride);
		host_check_interrupts();
	}
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		*columns[i] = group->z + count * (group->stride + i);
}

static ALWAYS_INLINE void
load_column(const Group *group, Span span, size_t column, const Group *first_stage, double *to,
			size_t step)
{
	if (column < group->width)
	{
		Scaling scaling = group->scalings[column];

		for (size_t i = span.first; i < span.end; i++)
			to[i * step] = scaled(scaling, group->sources[i][column]);
	}
	else if (column == FIRST_STAGE_RESIDUAL && first_stage)
		for (size_t i = span.first; i < span.end; i++)
			to[i * step] = first_stage->weights[i];
	else
		for (size_t i = span.first; i < span.end; i++)
			to[i * step] = column == ALL_ONES;
}

static ALWAYS_INLINE void
centre_column(const Group *group, Span span, const Regressor *x)
{
	const double *parent = group->z + group->equation->regressors[x->parent].place;

	for (size_t i = span.first; i < span.end; i++)
		group->z[i * group->stride + x->place] -= x->centre * parent[i * group->stride];
}

static ALWAYS_INLINE double
linear_predictor(const Group *group, size_t i)
{
	const double *b = group->bases[i].values;
	const double *z = group->z + i * group->stride;
	const double *table = group->table + group->bases[i].first * group->stride;
	size_t stride = group->stride;
	Quad sum = {0};

	for (size_t j = 0; j < stride; j += QUAD, table += QUAD)
		sum += QUAD_AT(z + j) *
			   (b[0] * QUAD_AT(table) + b[1] * QUAD_AT(table + stride) +
				b[2] * QUAD_AT(table + 2 * stride) + b[3] * QUAD_AT(table + 3 * stride));
	return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

VECTORIZED static void
load_span(Group *group, Span span, const Group *first_stage)
{
	const Equation *equation = group->equation;
	Spline spline = equation->spline;

	for (size_t i = span.first; i < span.end; i++)
		group->bases[i] = spline_at(spline, group->sources[i][TIME_COLUMN]);
	for (const Regressor *x = equation->regressors; x < equation->regressors + equation->count; x++)
		load_column(group, span, x->column, first_stage, group->z + x->place, group->stride);
	for (const Regressor *x = equation->regressors; x < equation->regressors + equation->count; x++)
		if (x->centre != 0)
			centre_column(group, span, x);
	load_column(group, span, equation->response, NULL, group->y, 1);
	load_column(group, span, equation->offset, NULL, group->offsets, 1);
	load_column(group, span, equation->trials, NULL, group->trials, 1);
	for (size_t i = span.first; i < span.end; i++)
		group->eta[i] = group->offsets[i] + (group->table ? linear_predictor(group, i) : 0);
}

void
group_load(Group *group, const double *rows, size_t count, bool held_out, const Group *first_stage)
{
	double until = group->equation->until;
	size_t skip = group->equation->skip;
	size_t kept = 0;

	make_room(group, count);
	for (const double *row = rows; row < rows + count * group->width; row += group->width)
		if ((row[TIME_COLUMN] > until) == held_out && (skip == ALL_ZEROS || row[skip] == 0))
			group->sources[kept++] = row;
	group->count = kept;
	for (size_t first = 0; first < kept; first += ROWS_PER_CHECK)
	{
		load_span(group, (Span){first, LESSER(first + ROWS_PER_CHECK, kept)}, first_stage);
		host_check_interrupts();
	}
}

static ALWAYS_INLINE double
clamped(double value, double limit)
{
	return LESSER(GREATER(value, -limit), limit);
}

static ALWAYS_INLINE double
logistic(double eta)
{
	return 1 / (1 + exp(-clamped(eta, LARGEST_LOG_ODDS)));
}

/* Exact where the residuals are all equal. */
VECTORIZED static double
gaussian_effect(const Group *group, Span span)
{
	double first = group->y[span.first] - group->eta[span.first];
	double sum = 0;

#pragma omp simd reduction(+ : sum)
	for (size_t i = span.first; i < span.end; i++)
		sum += group->y[i] - group->eta[i] - first;
	return first + sum / (double) (span.end - span.first);
}

VECTORIZED static double
poisson_effect(const Group *group, Span span)
{
	const double *y = group->y, *eta = group->eta;
	double first = eta[span.first];
	double observed = 0;
	double expected = 0;

#pragma omp simd reduction(+ : observed, expected)
	for (size_t i = span.first; i < span.end; i++)
	{
		observed += y[i];
		expected += exp(clamped(eta[i] - first, LARGEST_LOG_MEAN));
	}
	return observed > 0 ? log(observed / expected) - first : -INFINITY;
}

/* Newton's method, with steps that shrink when they change direction. */
VECTORIZED static double
binomial_effect(const Group *group, Span span)
{
	const double *y = group->y, *eta = group->eta, *trials = group->trials;
	double successes = 0, failures = 0, mean = 0;

	for (size_t i = span.first; i < span.end; i++)
	{
		successes += trials[i] * y[i];
		failures += trials[i] * (1 - y[i]);
		mean += trials[i] * eta[i];
	}

	double effect = log(successes / failures) - mean / (successes + failures);
	double step = 1, longest = 4;

	for (int round = 0; round < MOST_EFFECT_STEPS && isfinite(effect) && fabs(step) > 1e-9; round++)
	{
		double expected = 0, information = 0;

#pragma omp simd reduction(+ : expected, information)
		for (size_t i = span.first; i < span.end; i++)
		{
			double mu = logistic(eta[i] + effect);

			expected += trials[i] * mu;
			information += trials[i] * mu * (1 - mu);
		}
		if (round > 0 && (successes - expected) * step < 0)
			longest = fabs(step) / 2;
		step = clamped((successes - expected) / information, longest);
		effect += step;
	}
	return effect;
}

double
span_effect(const Group *group, Span span)
{
	CurveFamily family = group->equation->family;

	if (!group->equation->has_unit_effects)
		return 0;
	return family == CURVE_GAUSSIAN   ? gaussian_effect(group, span)
		   : family == CURVE_BINOMIAL ? binomial_effect(group, span)
									  : poisson_effect(group, span);
}

VECTORIZED void
span_predict(Group *group, Span span, double effect)
{
	const double *eta = group->eta;
	double *mu = group->mu;

	if (group->equation->family == CURVE_GAUSSIAN)
	{
#pragma omp simd
		for (size_t i = span.first; i < span.end; i++)
			mu[i] = eta[i] + effect;
		return;
	}
	if (group->equation->family == CURVE_BINOMIAL)
	{
#pragma omp simd
		for (size_t i = span.first; i < span.end; i++)
			mu[i] = logistic(eta[i] + effect);
		return;
	}
#pragma omp simd
	for (size_t i = span.first; i < span.end; i++)
		mu[i] = exp(clamped(eta[i] + effect, LARGEST_LOG_MEAN));
}

VECTORIZED void
span_residuals(Group *group, Span span, double effect)
{
	span_predict(group, span, effect);
#pragma omp simd
	for (size_t i = span.first; i < span.end; i++)
		group->weights[i] = group->trials[i] * (group->y[i] - group->mu[i]);
}

/*
 * The first round has no curves, and starts from the outcomes, moved off their
 * bounds.  Rare large amounts would outweigh all zeros, unless moved to the mean.
 */
static void
start_from_outcomes(Group *group, Span span)
{
	bool is_binomial = group->equation->family == CURVE_BINOMIAL;
	double mean = 0;

	for (size_t i = span.first; i < span.end; i++)
		mean += group->y[i] / (double) (span.end - span.first);
	for (size_t i = span.first; i < span.end; i++)
	{
		double trials = group->trials[i];
		double mu = is_binomial ? (trials * group->y[i] + 0.5) / (trials + 1)
								: (group->y[i] + (mean > 0 ? mean : 0.1)) / 2;

		group->mu[i] = mu;
		group->eta[i] = log(is_binomial ? mu / (1 - mu) : mu);
	}
}

/* y ln(y / mu), which is 0 at y = 0. */
static ALWAYS_INLINE double
surprise(double y, double mu)
{
	return y * log((y > 0 ? y : mu) / mu);
}

VECTORIZED static double
weigh_rows(Group *group, Span span)
{
	const double *y = group->y, *mu = group->mu, *trials = group->trials;
	double *weights = group->weights;
	double sum = 0;

	if (group->equation->family == CURVE_BINOMIAL)
	{
#pragma omp simd reduction(+ : sum)
		for (size_t i = span.first; i < span.end; i++)
		{
			weights[i] = trials[i] * mu[i] * (1 - mu[i]);
			sum += trials[i] * (surprise(y[i], mu[i]) + surprise(1 - y[i], 1 - mu[i]));
		}
	}
	else
	{
#pragma omp simd reduction(+ : sum)
		for (size_t i = span.first; i < span.end; i++)
		{
			weights[i] = mu[i];
			sum += surprise(y[i], mu[i]) - (y[i] - mu[i]);
		}
	}
	return 2 * sum;
}

/* Taking each unit's mean from the response here is exact, unlike taking it from the sums. */
static void
centre_response(Group *group, Span span, double *response)
{
	double first = response[span.first * group->stride];
	double sum = 0, weight = 0;

	for (size_t i = span.first; i < span.end; i++)
	{
		sum += group->weights[i] * (response[i * group->stride] - first);
		weight += group->weights[i];
	}
	for (size_t i = span.first; i < span.end; i++)
		response[i * group->stride] -= first + sum / weight;
}

double
span_linearize(Group *group, Span span, double effect)
{
	const Equation *equation = group->equation;
	double *response = group->z + equation->count;
	double deviance = 0;

	if (equation->family == CURVE_GAUSSIAN)
		for (size_t i = span.first; i < span.end; i++)
		{
			group->weights[i] = 1;
			response[i * group->stride] = group->y[i] - group->offsets[i] - equation->shift;
		}
	else
	{
		if (group->table)
			span_predict(group, span, effect);
		else
			start_from_outcomes(group, span);
		deviance = weigh_rows(group, span);
		for (size_t i = span.first; i < span.end; i++)
			response[i * group->stride] =
				group->eta[i] - group->offsets[i] +
				group->trials[i] * (group->y[i] - group->mu[i]) / group->weights[i];
	}
	if (equation->has_unit_effects)
		centre_response(group, span, response);
	return deviance;
}

VECTORIZED void
span_add_weighted(const Group *group, Span span, double *raw)
{
	const Equation *equation = group->equation;
	size_t stride = group->stride;
	size_t varying = equation->varying_count;
	size_t lowest = equation->spline.knots, highest = 0;

	for (size_t i = span.first; i < span.end; i++)
	{
		Basis basis = group->bases[i];
		double *to = group->spread + basis.first * stride;

		lowest = LESSER(lowest, basis.first);
		highest = GREATER(highest, basis.first);
		for (size_t j = 0; j < stride; j += QUAD)
		{
			Quad weighted = group->weights[i] * QUAD_AT(group->z + i * stride + j);

			for (size_t a = 0; a <= MOST_DEGREE; a++)
				QUAD_AT(to + a * stride + j) += basis.values[a] * weighted;
		}
	}
	for (size_t m = lowest; m <= highest + equation->spline.degree; m++)
	{
		double *row = group->spread + m * stride;

		add_scaled(raw + m * varying, 1, row, varying);
		add_scaled(raw + first_constant_column(equation), 1, row + varying,
				   equation->count - varying);
		set_zero(row, stride);
	}
}
