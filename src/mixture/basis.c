/*
 * basis.c
 *		Scales the covariates, sets the prior, and maps draws back.
 *
 * The default prior is on standardised covariates.  It expects a variance between
 * users of 1 for the intercept and of 1 for all slopes together, however many
 * they are.  bayesm's prior is on the covariates as they are given.
 */
#include "mixture/basis.h"

#include "base/sort.h"
#include "bayes/posterior.h"
#include "numeric/vector.h"

#define CONCENTRATION 5
#define BAYESM_TIE 0.01
#define INTERCEPT_SD 2
#define FAR_OUT 10

/* Of whole numbers.  A rare indicator would otherwise be expected to have a huge effect. */
#define LEAST_COUNT_SD 0.25

/* How many times the most distant hundredth may widen a column: unharmed, and at all. */
#define TOLERATED_WIDENING 2
#define MOST_WIDENING 10

/* The sampler computes in floats, whose squares and sums must not overflow. */
#define LARGEST_CODED 1e6

typedef struct Survey
{
	double centre;
	double scale; /* 0 for a column to drop */
	double farthest;
} Survey;

static const char *
describe_column(const UserSource *source, size_t column)
{
	return describe_term(source->names[column].term, source->names[column].level);
}

/* By how much the most distant hundredth of the values off the median widens their spread. */
static double
widening_by_outliers(const double *sorted, size_t count)
{
	double median = sorted_quantile(sorted, count, 0.5);
	size_t off_median = 0, low = 0, high = count - 1;
	double whole = 0, clipped = 0;

	for (size_t i = 0; i < count; i++)
		off_median += sorted[i] != median;
	if (off_median < 2)
		return 1;
	for (size_t left = (off_median + 99) / 100; left > 0; left--)
		if (median - sorted[low] > sorted[high] - median)
			low++;
		else
			high--;

	double limit = fmax(median - sorted[low], sorted[high] - median);

	for (size_t i = 0; i < count; i++)
	{
		double distance = fabs(sorted[i] - median) / limit;

		whole += distance * distance;
		clipped += fmin(distance * distance, 1);
	}
	return sqrt(whole / clipped);
}

static Survey
survey_column(const UserSource *source, size_t column, const double *sorted, size_t count)
{
	bool is_centred = source->anchor_count > 0, is_count = is_centred;
	double low = sorted[0], high = sorted[count - 1];
	double centre = 0, squares = 0;

	if (low == high && (is_centred || low == 0))
		return (Survey){0};
	for (size_t i = 0; is_centred && i < count; i++)
		centre += (sorted[i] - low) / (double) count;
	centre += is_centred ? low : 0;
	for (size_t i = 0; i < count; i++)
	{
		squares += (sorted[i] - centre) * (sorted[i] - centre);
		is_count &= sorted[i] == rint(sorted[i]);
	}

	double scale = sqrt(squares / (double) (count - is_centred));
	double farthest = centre - low > high - centre ? low : high;
	double widening = widening_by_outliers(sorted, count);

	if (!(widening <= MOST_WIDENING && isfinite(scale) && scale > 0))
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("term %s has outliers that dwarf its other values",
					   describe_column(source, column)),
			 formatted("Its median is %g, but one row has %g.", sorted_quantile(sorted, count, 0.5),
					   farthest),
			 source->outlier_hint);
	if (is_centred)
		scale *= fmin(1, TOLERATED_WIDENING / widening);
	return (Survey){centre, is_count ? fmax(scale, LEAST_COUNT_SD) : scale, farthest};
}

static Survey *
survey_columns(const UserSource *source, const double *rows, size_t row_count)
{
	Survey *surveys = NEW_ZEROS(Survey, source->column_count);
	double *sorted = NEW_ARRAY(double, row_count);

	for (size_t column = 0; column < source->column_count; column++)
	{
		if (source->names[column].is_unused)
			continue;
		for (size_t row = 0; row < row_count; row++)
			sorted[row] = rows[row * (ROW_COLUMNS + source->column_count) + ROW_COLUMNS + column];
		sort_doubles(sorted, row_count);
		surveys[column] = survey_column(source, column, sorted, row_count);
	}
	host_free(sorted);
	return surveys;
}

static void
report_on_columns(const UserSource *source, const Survey *surveys)
{
	Writer dropped = writer_create();
	size_t worst = 0;
	double distance = 0;

	for (size_t column = source->anchor_count; column < source->column_count; column++)
	{
		Survey survey = surveys[column];

		if (survey.scale == 0 && !source->names[column].is_unused)
			write_string(&dropped, formatted("%s%s", dropped.length ? ", " : "",
											 describe_column(source, column)));
		else if (fabs(survey.farthest - survey.centre) > distance * survey.scale)
		{
			worst = column;
			distance = fabs(survey.farthest - survey.centre) / survey.scale;
		}
	}
	if (dropped.length > 0)
		NOTE("terms that never vary are left out",
			 formatted("They are %s.", text_copy(writer_text(&dropped)).bytes));
	if (distance > FAR_OUT)
		WARN(formatted("term %s has values far from the rest", describe_column(source, worst)),
			 formatted("The value %g lies %.0f sds from the mean, so a few rows may sway the fit.",
					   surveys[worst].farthest, distance),
			 source->outlier_hint);
}

/* An added intercept, less each slope times its centre, goes into every anchor's term. */
static void
add_terms(Basis *basis, const UserSource *source)
{
	size_t most = source->column_count, width = basis->width;
	int64_t *columns = NEW_ARRAY(int64_t, most);
	Text *terms = NEW_ARRAY(Text, most), *levels = NEW_ARRAY(Text, most);
	double *map = NEW_ZEROS(double, most *width);
	size_t count = 0;

	for (size_t column = 0; column < most; column++)
	{
		bool is_anchor = column < source->anchor_count && basis->columns[0] < 0;
		bool is_used = is_anchor;

		for (size_t j = 0; j < width; j++)
		{
			bool is_own = basis->columns[j] == (int64_t) column;

			map[count * width + j] = (is_own - is_anchor * basis->centres[j]) * basis->factors[j];
			is_used |= is_own;
		}
		columns[count] = (int64_t) column;
		terms[count] = source->names[column].term;
		levels[count] = source->names[column].level;
		count += is_used;
	}
	*basis = (Basis){
		width, basis->columns, basis->centres, basis->factors, count, columns, terms, levels, map};
}

/* An added intercept is a column of zeros with the centre -1. */
static size_t
choose_columns(const UserSource *source, const Survey *surveys, PriorKind kind, int64_t *columns)
{
	size_t width = 0;

	if (kind == PRIOR_DEFAULT && source->anchor_count > 0)
		columns[width++] = -1;
	for (size_t column = 0; column < source->column_count; column++)
		if (surveys[column].scale > 0 || (kind == PRIOR_BAYESM && column < source->anchor_count))
			columns[width++] = (int64_t) column;
	if (width == 0)
		FAIL(PROBLEM_BAD_DATA, "no term is left to fit", "Every term is 0 in all rows.",
			 "Keep the intercept, or add a term that varies.");
	return width;
}

static void
require_moderate(const UserSource *source, size_t column, Survey survey)
{
	if (fabs(survey.farthest) > LARGEST_CODED / 100)
		FAIL(
			PROBLEM_OUT_OF_RANGE,
			formatted("term %s is too large for the bayesm prior", describe_column(source, column)),
			formatted("One row has %g, and that prior does not scale it.", survey.farthest),
			"Rescale it in the query, or use the default prior.");
}

static double
observed_rate(const UserSource *source, const double *rows, size_t row_count)
{
	double conversions = 0;

	for (size_t row = 0; row < row_count; row++)
		conversions += rows[row * (ROW_COLUMNS + source->column_count) + ROW_OUTCOME];
	return conversions / (double) row_count;
}

/* Centres the intercept where rows with the mean offset convert at `rate`. */
static double
intercept_for(double rate, const UserSource *source, const double *rows, size_t row_count)
{
	double offsets = 0;

	for (size_t row = 0; row < row_count; row++)
		offsets += rows[row * (ROW_COLUMNS + source->column_count) + ROW_OFFSET];
	return log(rate / (1 - rate)) - offsets / (double) row_count;
}

Basis
basis_create(const UserSource *source, const double *rows, size_t row_count, PriorOptions options,
			 MixturePrior *prior)
{
	const Survey *surveys = survey_columns(source, rows, row_count);
	int64_t *columns = NEW_ARRAY(int64_t, source->column_count + 1);
	size_t width = choose_columns(source, surveys, options.prior, columns);
	double *centres = NEW_ZEROS(double, width), *factors = NEW_ARRAY(double, width);
	double slopes = (double) (width - (columns[0] < 0));
	double rate =
		isnan(options.base_rate) ? observed_rate(source, rows, row_count) : options.base_rate;
	Basis basis = {width, columns, centres, factors};

	*prior = (MixturePrior){(double) width + 3, CONCENTRATION};
	for (size_t j = 0; j < width; j++)
		if (options.prior == PRIOR_BAYESM)
		{
			require_moderate(source, (size_t) columns[j], surveys[columns[j]]);
			factors[j] = options.spread * sqrt(prior->degrees);
			prior->tie = BAYESM_TIE;
		}
		else if (columns[j] < 0)
		{
			centres[j] = -1;
			factors[j] = options.spread * M_SQRT2;
			prior->mean[j] = intercept_for(rate, source, rows, row_count) / factors[j];
			prior->precision[j] = pow(factors[j] / INTERCEPT_SD, 2);
		}
		else
		{
			prior->precision[j] = options.spread * options.spread * 2 / slopes;
			centres[j] = surveys[columns[j]].centre;
			factors[j] = sqrt(prior->precision[j]) / surveys[columns[j]].scale;
		}
	report_on_columns(source, surveys);
	add_terms(&basis, source);
	return basis;
}

static float
clamped(double value)
{
	return (float) GREATER(LESSER(value, LARGEST_CODED), -LARGEST_CODED);
}

void
basis_code(const Basis *basis, double offset, const double *columns, double sign, float *coded)
{
	coded[0] = clamped(sign * offset);
	for (size_t j = 0; j < basis->width; j++)
	{
		double value = basis->columns[j] < 0 ? 0 : columns[basis->columns[j]];

		coded[1 + j] = clamped(sign * (value - basis->centres[j]) * basis->factors[j]);
	}
}

double
basis_decode_sum(const Basis *basis, size_t column, const double *sums)
{
	double total = sums[0] / basis->factors[0];

	for (size_t j = 0; j < basis->width; j++)
		if (basis->columns[j] == (int64_t) column)
			return sums[j] / basis->factors[j] + basis->centres[j] * total;
	return total;
}

void
basis_describe(const Basis *basis, MixtureShape shape, const double *draw, double *quantities)
{
	size_t terms = basis->term_count;
	double row[MOST_COEFFICIENTS];

	for (size_t t = 0; t < terms; t++)
	{
		const double *weights = basis->map + t * basis->width;
		double mean = 0, variance = 0;

		for (size_t k = 0; k < shape.components; k++)
		{
			const double *component = draw + k * component_length(shape);
			double *record = quantities + at_record(basis, k);

			triangle_transposed_times(component + at_factor(shape), weights, shape.width, row);
			record[0] = component[AT_SIZE];
			record[1 + t] = dot(weights, component + AT_MEAN, shape.width);
			record[1 + terms + t] = sqrt(dot(row, row, shape.width));
			mean += record[0] * record[1 + t];
		}
		for (size_t k = 0; k < shape.components; k++)
		{
			const double *record = quantities + at_record(basis, k);
			double distance = record[1 + t] - mean, sd = record[1 + terms + t];

			variance += record[0] * (distance * distance + sd * sd);
		}
		quantities[t] = mean;
		quantities[terms + t] = sqrt(variance);
	}
}

void
model_put_basis(Model *model, const Basis *basis)
{
	Model *section = model_section(model, "basis");

	model_put_integers(section, "columns", basis->columns, basis->width);
	model_put_numbers(section, "centres", basis->centres, basis->width);
	model_put_numbers(section, "factors", basis->factors, basis->width);
	model_put_integers(section, "term_columns", basis->term_columns, basis->term_count);
	model_put_texts(section, "terms", basis->terms, basis->term_count);
	model_put_texts(section, "levels", basis->levels, basis->term_count);
	model_put_numbers(section, "map", basis->map, basis->term_count * basis->width);
}

Basis
model_basis(const Model *model, size_t column_count)
{
	const Model *section = model_section(model, "basis");
	int64_t last = (int64_t) column_count - 1;
	IntegerList columns = model_integers(section, "columns", ANY_COUNT, -1, last);
	IntegerList terms = model_integers(section, "term_columns", ANY_COUNT, 0, last);
	size_t width = columns.count;

	model_require(width > 0 && width <= MOST_COEFFICIENTS, "columns");
	model_require(terms.count > 0 && terms.count <= column_count, "term_columns");
	return (Basis){width,
				   columns.items,
				   model_numbers(section, "centres", width).items,
				   model_numbers(section, "factors", width).items,
				   terms.count,
				   terms.items,
				   model_names(section, "terms", terms.count).items,
				   model_texts(section, "levels", terms.count).items,
				   model_numbers(section, "map", terms.count * width).items};
}
