/*
 * profile.c
 *		What a fit keeps of its rows so that it can be drawn.
 *
 * A model holds no rows, so residuals are averaged in bins of each numeric
 * variable, which also is the way to read those of a binary response (Gelman
 * and Hill, 2007).  Models keep these tables as rows of numbers.
 */
#include "regression/profile.h"

#include "design/formula.h"

#define MOST_VARIABLES 20
#define MOST_BINS 24
#define DENSITY_BINS 40
#define DENSITY_POINTS 4 /* in each bin */

/* Rows whose two predictors round to the same cell share one beta density. */
#define CELLS_PER_UNIT 8

/* These add up as one Quad. */
typedef struct Bin
{
	double weight;
	double x; /* this and the next two are weighted sums */
	double residual;
	double square;
} Bin;

typedef struct Binned
{
	Text name;
	size_t offset; /* of the variable in a packed row */
	double low;
	double bins_per_unit;
	Bin *bins;
} Binned;

typedef struct DensityCell
{
	double weight;
	double eta[MOST_PREDICTORS]; /* weighted sums */
} DensityCell;

struct Profile
{
	const Regression *regression;
	size_t bin_count;
	Binned variables[MOST_VARIABLES];
	size_t variable_count;

	/* For a beta response, whose bins run from 0 to `highest`. */
	double highest;
	double histogram[DENSITY_BINS];
	Dictionary *cell_codes;
	DensityCell *cells;
	size_t cell_capacity;
};

Profile *
profile_create(const Fit *fit)
{
	const Regression *regression = fit->regression;
	const Design *design = regression->designs[0];
	Profile *profile = NEW(Profile);

	profile->regression = regression;
	profile->bin_count =
		(size_t) fmin(2 + sqrt((double) regression->frame->row_count) / 2, MOST_BINS);
	for (size_t i = 0; i < design->variable_count && profile->variable_count < MOST_VARIABLES; i++)
	{
		Variable variable = design->variables[i].variable;

		if (is_factor(variable))
			continue;

		NumberSummary range = regression->frame->numbers[variable.slot];
		double scale = (double) profile->bin_count / (range.high - range.low);

		if (isfinite(scale) && scale > 0)
			profile->variables[profile->variable_count++] =
				(Binned){variable_name(variable), design->variables[i].offset, range.low, scale,
						 NEW_ZEROS(Bin, profile->bin_count)};
	}
	if (regression->family == &beta_family)
	{
		profile->highest =
			fmin(1.05 * fmax(regression->frame->numbers[regression->response_slot].high,
							 1 / regression->frame->weight),
				 1);
		profile->cell_codes = dictionary_create();
		profile->cells = NEW_ARRAY(DensityCell, 0);
	}
	return profile;
}

static void
add_to_density(Profile *profile, const RowTerms *rows)
{
	for (size_t i = 0; i < rows->count; i++)
	{
		double w = rows->w[i];

		if (!(w > 0))
			continue;

		int64_t place[] = {llrint(CELLS_PER_UNIT * rows->eta[0][i]),
						   llrint(CELLS_PER_UNIT / 2.0 * rows->eta[1][i])};
		uint32_t known = profile->cell_codes->count;
		uint32_t code =
			dictionary_code(profile->cell_codes, (Text){(const char *) place, sizeof place});

		if (code == known)
		{
			RESERVE(profile->cells, profile->cell_capacity, known + 1);
			profile->cells[code] = (DensityCell){0};
		}
		profile->cells[code].weight += w;
		profile->cells[code].eta[0] += w * rows->eta[0][i];
		profile->cells[code].eta[1] += w * rows->eta[1][i];
		profile->histogram[(int) fmin(rows->y[i] / profile->highest * DENSITY_BINS,
									  DENSITY_BINS - 1)] += w;
	}
}

VECTORIZED static void
add_to_bins(const Profile *profile, const Block *block, const Bin *terms, size_t count)
{
	size_t row_size = block->design->row_size;
	const char *rows = block->rows;
	int last = (int) profile->bin_count - 1;

	for (size_t j = 0; j < profile->variable_count; j++)
	{
		Binned variable = profile->variables[j];
		double xs[BLOCK_ROWS];
		int places[BLOCK_ROWS];

		for (size_t i = 0; i < count; i++)
			xs[i] = *(const PackedNumber *) (rows + i * row_size + variable.offset) - variable.low;
#pragma omp simd
		for (size_t i = 0; i < count; i++)
			places[i] = LESSER((int) (xs[i] * variable.bins_per_unit), last);
		for (size_t i = 0; i < count; i++)
			QUAD_AT(&variable.bins[places[i]]) += QUAD_AT(&terms[i]) * (Quad){1, xs[i], 1, 1};
	}
}

void
profile_add(Profile *profile, const Pass *pass)
{
	const RowTerms *rows = pass->rows;
	bool is_binary = profile->regression->family->is_binary;
	double means[BLOCK_ROWS], slopes[BLOCK_ROWS];
	Bin terms[BLOCK_ROWS];

	profile->regression->family->mean(rows->eta[0], rows->count, means, slopes);
	for (size_t i = 0; i < rows->count; i++)
	{
		double residual = rows->y[i] - means[i];

		/* A share of trials stands for successes and failures, which vary about it. */
		double within = is_binary ? rows->y[i] * (1 - rows->y[i]) : 0;

		terms[i] = (Bin){rows->w[i], rows->w[i], rows->w[i] * residual,
						 rows->w[i] * (residual * residual + within)};
	}
	add_to_bins(profile, pass->blocks[0], terms, rows->count);
	if (profile->cells)
		add_to_density(profile, rows);
}

void
profile_list_sums(Profile *profile, Shards *shards)
{
	for (size_t j = 0; j < profile->variable_count; j++)
		shards_add(shards, (double *) profile->variables[j].bins,
				   profile->bin_count * sizeof(Bin) / sizeof(double));
	if (!profile->cells)
		return;
	shards_add(shards, profile->histogram, DENSITY_BINS);
	shards_add_by_key(shards, profile->cell_codes, (double **) &profile->cells,
					  sizeof(DensityCell) / sizeof(double));
}

static void
put_residuals(Model *model, const Profile *profile)
{
	Text *names = NEW_ARRAY(Text, profile->variable_count);
	double *numbers = NEW_ARRAY(double, 4 * profile->variable_count * profile->bin_count);
	double *next = numbers;

	for (size_t j = 0; j < profile->variable_count; j++)
	{
		const Binned *variable = &profile->variables[j];

		names[j] = variable->name;
		for (const Bin *bin = variable->bins; bin < variable->bins + profile->bin_count; bin++)
		{
			double mean = bin->residual / bin->weight;

			*next++ = variable->low + bin->x / bin->weight;
			*next++ = bin->weight;
			*next++ = mean;
			*next++ =
				bin->weight > 1
					? sqrt(fmax(bin->square / bin->weight - mean * mean, 0) / (bin->weight - 1))
					: NAN;
		}
	}
	model_put_texts(model, "residuals.terms", names, profile->variable_count);
	model_put_numbers(model, "residuals.bins", numbers, (size_t) (next - numbers));
}

void
model_put_profile(Model *model, const Profile *profile)
{
	put_residuals(model, profile);
	if (!profile->cells)
		return;
	model_put_number(model, "density.highest", profile->highest);
	model_put_numbers(model, "density.histogram", profile->histogram, DENSITY_BINS);
	model_put_numbers(model, "density.cells", (const double *) profile->cells,
					  3 * (size_t) profile->cell_codes->count);
}

void
model_put_ranking(Model *model, const Ranking *ranking)
{
	double *numbers = NEW_ARRAY(double, 3 * ranking->group_count);

	for (size_t i = 0; i < ranking->group_count; i++)
	{
		numbers[3 * i] = ranking->groups[i].weight;
		numbers[3 * i + 1] = ranking->groups[i].expected;
		numbers[3 * i + 2] = ranking->groups[i].observed;
	}
	model_put_numbers(model, "calibration", numbers, 3 * ranking->group_count);
	model_put_numbers(model, "roc", (const double *) ranking->below, 2 * ranking->below_count);
}

/* Rows of `width` numbers; the count is that of the rows. */
static NumberList
stored_rows(const Model *model, const char *name, size_t width)
{
	NumberList numbers = model_numbers(model, name, ANY_COUNT);

	model_require(numbers.count % width == 0, name);
	return (NumberList){numbers.items, numbers.count / width};
}

Table *
read_binned_residuals(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"term", COLUMN_TEXT},  {"x", COLUMN_NUMBER},
									 {"n", COLUMN_NUMBER},   {"residual", COLUMN_NUMBER},
									 {"low", COLUMN_NUMBER}, {"high", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	TextList terms = model_names(model, "residuals.terms", ANY_COUNT);
	NumberList rows = stored_rows(model, "residuals.bins", 4);

	model_require(terms.count ? rows.count % terms.count == 0 : rows.count == 0, "residuals.bins");
	for (size_t i = 0; i < rows.count; i++)
	{
		const double *bin = rows.items + 4 * i;

		if (bin[1] > 0)
			TABLE_ADD(table, {.text = terms.items[i * terms.count / rows.count]},
					  {.number = bin[0]}, {.number = bin[1]}, {.number = bin[2]},
					  {.number = bin[2] - 2 * bin[3]}, {.number = bin[2] + 2 * bin[3]});
	}
	return table;
}

/* Adds a cell's beta density, averaged over each bin, to `densities`. */
static void
add_cell_density(const DensityCell *cell, double bin_width, double share, double *densities)
{
	double phi = exp(cell->eta[1] / cell->weight);
	double a = phi / (1 + exp(-cell->eta[0] / cell->weight));
	double b = phi / (1 + exp(cell->eta[0] / cell->weight));
	double constant = lgamma(phi) - lgamma(a) - lgamma(b);

	/* With a < 1 the density is unbounded at 0, so integrate over y^a, in which it is smooth. */
	double power = fmin(a, 1);

	for (int bin = 0; bin < DENSITY_BINS; bin++)
	{
		double from = pow(bin * bin_width, power);
		double step = (pow((bin + 1) * bin_width, power) - from) / DENSITY_POINTS;

		for (int point = 0; point < DENSITY_POINTS; point++)
		{
			double log_y = log(from + (point + 0.5) * step) / power;

			densities[bin] += share * step / power / bin_width *
							  exp(constant + (a - power) * log_y + (b - 1) * log1p(-exp(log_y)));
		}
	}
	host_check_interrupts();
}

Table *
read_fitted_density(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"bin_start", COLUMN_NUMBER},
									 {"bin_end", COLUMN_NUMBER},
									 {"observed", COLUMN_NUMBER},
									 {"fitted", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	NumberList rows = stored_rows(model, "density.cells", 3);
	const DensityCell *cells = (const DensityCell *) rows.items;
	const double *histogram = model_numbers(model, "density.histogram", DENSITY_BINS).items;
	double width = model_number(model, "density.highest") / DENSITY_BINS;
	double fitted[DENSITY_BINS] = {0};
	double total = 0;

	for (size_t i = 0; i < rows.count; i++)
		total += cells[i].weight;
	for (size_t i = 0; i < rows.count; i++)
		add_cell_density(&cells[i], width, cells[i].weight / total, fitted);
	for (int bin = 0; bin < DENSITY_BINS; bin++)
		TABLE_ADD(table, {.number = bin * width}, {.number = (bin + 1) * width},
				  {.number = histogram[bin] / total / width}, {.number = fitted[bin]});
	return table;
}

Table *
read_roc(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"false_positive_rate", COLUMN_NUMBER},
									 {"true_positive_rate", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	NumberList rows = stored_rows(model, "roc", 2);

	for (size_t i = rows.count; i-- > 0;)
	{
		const double *all = rows.items + 2 * (rows.count - 1);

		TABLE_ADD(table, {.number = 1 - rows.items[2 * i + 1] / all[1]},
				  {.number = 1 - rows.items[2 * i] / all[0]});
	}
	return table;
}

Table *
read_calibration(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"n", COLUMN_NUMBER},
									 {"predicted", COLUMN_NUMBER},
									 {"observed", COLUMN_NUMBER},
									 {"low", COLUMN_NUMBER},
									 {"high", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	NumberList rows = stored_rows(model, "calibration", 3);

	for (const double *group = rows.items; group < rows.items + 3 * rows.count; group += 3)
	{
		/* Wilson's interval, for two standard errors. */
		double n = group[0];
		double centre = (group[2] + 2) / (n + 4);
		double reach = 2 * sqrt(fmax(group[2] * (1 - group[2] / n), 0) + 1) / (n + 4);

		TABLE_ADD(table, {.number = n}, {.number = group[1] / n}, {.number = group[2] / n},
				  {.number = centre - reach}, {.number = centre + reach});
	}
	return table;
}
