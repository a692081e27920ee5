/*
 * profile.c
 *		What a fit keeps of its rows so that it can be drawn.
 *
 * A model holds no rows, so residuals are averaged in bins of each numeric
 * variable, which also is the way to read those of a binary response (Gelman
 * and Hill, 2007).  Models keep these tables as rows of numbers.
 */
#include "regression/profile.h"

#define MOST_VARIABLES 20
#define MOST_BINS 24

/* The DensityCells in a unit of the mean's predictor. */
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
