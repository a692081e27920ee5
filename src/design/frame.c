/*
 * frame.c
 *		Collects a group's rows, and surveys them.
 */
#include "design/frame.h"

#include "numeric/vector.h"

/* A group this small is copied into one piece.  A larger one gets a sample of this size. */
#define SAMPLE_SIZE ((size_t) 4 << 20)
#define LEAST_SAMPLE_STEP 4

/* Beyond these, sums of squares overflow or vanish. */
#define LARGEST_NUMBER 1e100
#define SMALLEST_RANGE 1e-100

typedef struct Survey
{
	const Layout *layout;
	double weight;
	double *lows; /* by slot, like the next three */
	double *highs;
	double *sums;
	double *fractions;
	LevelTally *tallies; /* by slot */
	Writer sample;
	uint64_t step; /* between sampled rows, or 0 for none */
	uint64_t skip; /* rows until the next */
} Survey;

typedef struct BlockScan
{
	const Layout *layout;
	RowVisitor visit;
	void *context;
} BlockScan;

void
collection_start(Collection *collection, const Layout *layout)
{
	*collection = (Collection){.layout = layout};
	store_start(&collection->store, layout->format);
}

static _Noreturn void
reject_largest_factor(const Layout *layout)
{
	uint32_t most = 0;
	Text column = NO_TEXT;

	for (size_t i = 0; i < layout->labels.count; i++)
		if (layout->labels.items[i].is_term && layout->format->dictionaries[i]->count > most)
		{
			most = layout->format->dictionaries[i]->count;
			column = layout->labels.items[i].variable.column;
		}
	reject_many_levels(column);
}

static bool
has_weight(const Layout *layout, const FieldValue *values)
{
	const Slot *slot = &layout->numbers.items[layout->weight_slot];
	double weight = values[slot->field].number;

	if (weight < 0)
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("weight %s must not be negative", quoted(slot->variable.column)),
			 formatted("One row has the value %g.", weight),
			 "A weight says how many times its row occurred. Leave out those rows.");
	return weight > 0;
}

/* Successes without trials are kept, for the fit to refuse. */
static bool
has_counts(const Layout *layout, const FieldValue *values)
{
	return values[layout->numbers.items[layout->trials_slot].field].number != 0 ||
		   values[layout->numbers.items[layout->successes_slot].field].number != 0;
}

void
collection_add(Collection *collection, const FieldValue *values)
{
	const Layout *layout = collection->layout;

	if (!values)
		collection->dropped_rows++;
	else if ((layout->weight_slot == NO_SLOT || has_weight(layout, values)) &&
			 (layout->trials_slot == NO_SLOT || has_counts(layout, values)))
	{
		collection->new_levels +=
			layout_pack(layout, values,
						store_post(layout->format, &collection->store, layout->format->row_size));
		if (UNLIKELY(collection->new_levels > MOST_COLUMNS + layout->labels.count))
			reject_largest_factor(layout);
	}
}

void
collection_export(Collection *collection, Writer *out)
{
	write_varint(out, collection->dropped_rows);
	store_export(&collection->store, out);
}

void
collection_import(Collection *collection, Reader *in)
{
	collection->dropped_rows += read_varint(in);
	store_import(&collection->store, in);
}

VECTORIZED static void
survey_rows(const char *rows, size_t count, void *context)
{
	Survey *survey = context;
	const Layout *layout = survey->layout;
	size_t row_size = layout->format->row_size;
	size_t slots = layout->numbers.count;
	double *lows = survey->lows, *highs = survey->highs;
	double *sums = survey->sums, *fractions = survey->fractions;
	double total = 0;

	for (const char *row = rows; row < rows + count * row_size; row += row_size)
	{
		const PackedNumber *x = (const PackedNumber *) (row + number_offset(layout, 0));
		double weight = row_weight(layout, row);

		total += weight;
#pragma omp simd
		for (size_t j = 0; j < slots; j++)
		{
			lows[j] = LESSER(lows[j], x[j]);
			highs[j] = GREATER(highs[j], x[j]);
			sums[j] += weight * x[j];
			fractions[j] += fabs(x[j] - rint(x[j]));
		}
		for (size_t j = 0; j < layout->labels.count; j++)
			survey->tallies[j].weights[row_code(layout, row, j)] += weight;
	}
	survey->weight += total;
	if (survey->step == 0)
		return;
	for (; survey->skip < count; survey->skip += survey->step)
		write_bytes(&survey->sample, rows + survey->skip * row_size, row_size);
	survey->skip -= count;
}

static void
list_codes(const char *rows, size_t count, void *context)
{
	const Survey *survey = context;
	const Layout *layout = survey->layout;

	for (size_t j = 0; j < layout->labels.count; j++)
	{
		LevelTally *tally = &survey->tallies[j];

		for (size_t i = 0; tally->codes && i < count; i++)
		{
			uint32_t code = row_code(layout, rows + i * layout->format->row_size, j);

			tally->codes[tally->count++] = code;
			tally->weights[code] = 0;
		}
	}
}

/* With fewer rows than there are codes, only those of the rows are cleared. */
static void
start_tallies(const Frame *frame, Survey *survey)
{
	bool has_lists = false;

	for (size_t j = 0; j < frame->layout->labels.count; j++)
	{
		size_t count = frame->layout->format->dictionaries[j]->count;
		bool is_listed = frame->row_count < count && !frame->shards;

		survey->tallies[j] = is_listed ? (LevelTally){NEW_ARRAY(double, count),
													  NEW_ARRAY(uint32_t, frame->row_count)}
									   : (LevelTally){NEW_ZEROS(double, count)};
		has_lists |= is_listed;
	}
	if (has_lists)
		store_scan(frame->store, list_codes, survey);
}

static Survey
survey_create(const Frame *frame)
{
	const Layout *layout = frame->layout;
	size_t slots = layout->numbers.count;
	size_t size = frame->row_count * layout->format->row_size;
	double *values = NEW_ZEROS(double, 4 * slots);
	Survey survey = {layout,
					 0,
					 values,
					 values + slots,
					 values + 2 * slots,
					 values + 3 * slots,
					 NEW_ZEROS(LevelTally, layout->labels.count),
					 writer_create(),
					 size / SAMPLE_SIZE + 1};

	if (frame->shards || (survey.step > 1 && survey.step < LEAST_SAMPLE_STEP))
		survey.step = 0;
	if (survey.step > 0)
		RESERVE(survey.sample.bytes, survey.sample.capacity,
				size / survey.step + layout->format->row_size);
	for (size_t j = 0; j < slots; j++)
	{
		survey.lows[j] = INFINITY;
		survey.highs[j] = -INFINITY;
	}
	start_tallies(frame, &survey);
	return survey;
}

/* Only the labels of terms are merged: there may be a unit for every user. */
static void
merge_survey(Frame *frame, Survey *survey)
{
	const Layout *layout = frame->layout;
	Dictionary *const *dictionaries = layout->format->dictionaries;
	double counts[] = {(double) frame->row_count, (double) frame->dropped_rows};

	shards_add(frame->shards, counts, COUNT_OF(counts));
	shards_add(frame->shards, &survey->weight, 1);
	shards_least(frame->shards, survey->lows, layout->numbers.count);
	shards_greatest(frame->shards, survey->highs, layout->numbers.count);
	shards_add(frame->shards, survey->sums, layout->numbers.count);
	shards_add(frame->shards, survey->fractions, layout->numbers.count);
	for (size_t j = 0; j < layout->labels.count; j++)
		if (layout->labels.items[j].is_term)
			shards_add_by_key(frame->shards, dictionaries[j], &survey->tallies[j].weights, 1);
	shards_merge(frame->shards, "survey");
	if (!(counts[0] >= (double) frame->row_count && counts[1] >= 0 &&
		  counts[0] + counts[1] < 0x1p53))
		reject_changed_rows();
	frame->row_count = (uint64_t) counts[0];
	frame->dropped_rows = (uint64_t) counts[1];
	for (size_t j = 0; j < layout->labels.count; j++)
		for (size_t code = 0; layout->labels.items[j].is_term && code < dictionaries[j]->count;
			 code++)
			if (!(survey->tallies[j].weights[code] > 0) ||
				!text_is_valid(dictionaries[j]->entries[code]))
				reject_changed_rows();
}

static NumberSummary
summarize_number(const Survey *survey, size_t slot)
{
	double low = survey->lows[slot];
	double high = survey->highs[slot];
	double mean = survey->sums[slot] / survey->weight;

	if (-low > LARGEST_NUMBER || high > LARGEST_NUMBER ||
		(high > low && high - low < SMALLEST_RANGE))
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("column %s is too large or too small to fit",
					   quoted(survey->layout->numbers.items[slot].variable.column)),
			 formatted("Its values run from %g to %g.", low, high), "Rescale it in the query.");
	return (NumberSummary){low, high, LESSER(GREATER(mean, low), high),
						   survey->fractions[slot] == 0};
}

/* By slot. */
static const Text *
find_references(const Layout *layout, TextPairs references)
{
	Text *levels = NEW_ZEROS(Text, layout->labels.count);

	for (size_t i = 0; i < references.count; i++)
	{
		Text column = layout_column(layout, references.keys[i]).name;
		size_t slot = 0;

		while (slot < layout->labels.count &&
			   !text_equal(layout->labels.items[slot].variable.column, column))
			slot++;
		if (slot == layout->labels.count)
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("option \"reference\" names %s, which is not a factor of the formula",
						   quoted(column)),
				 .hint = "Add it to the formula, within factor() if it is a number.");
		levels[slot] = references.values[i];
	}
	return levels;
}

static void
keep_sample(Frame *frame, const Survey *survey)
{
	if (survey->step == 1)
		frame->rows = survey->sample.bytes;
	else if (survey->step > 1)
	{
		Frame *sample = NEW(Frame);

		*sample = *frame;
		sample->store = NULL;
		sample->rows = survey->sample.bytes;
		sample->row_count = survey->sample.length / frame->layout->format->row_size;
		sample->weight = frame->weight / (double) survey->step;
		frame->sample = sample;
	}
}

Frame *
frame_create(Collection *collection, TextPairs references)
{
	const Layout *layout = collection->layout;
	Frame *frame = NEW(Frame);

	*frame = (Frame){.layout = layout,
					 .store = &collection->store,
					 .row_count = store_row_count(&collection->store),
					 .dropped_rows = collection->dropped_rows,
					 .numbers = NEW_ARRAY(NumberSummary, layout->numbers.count),
					 .levels = NEW_ARRAY(Levels, layout->labels.count),
					 .shards = collection->shards};

	Survey survey = survey_create(frame);
	const Text *reference_levels = find_references(layout, references);

	/* A shard surveys on every pass, so that the ranges hold its rows whatever it is told. */
	store_scan(frame->store, survey_rows, &survey);
	if (frame->shards)
		merge_survey(frame, &survey);
	if (frame->row_count == 0)
		FAIL(PROBLEM_BAD_DATA, "no rows are left to fit",
			 "Each row has a NULL in a column that is used, or no weight, or no trials.",
			 "Look for a column that is always NULL, and fill it with coalesce() or leave it out.");
	frame->weight = survey.weight;
	for (size_t j = 0; j < layout->numbers.count; j++)
		frame->numbers[j] = summarize_number(&survey, j);
	for (size_t j = 0; j < layout->labels.count; j++)
	{
		Slot slot = layout->labels.items[j];

		frame->levels[j] = levels_create(layout->format->dictionaries[j], survey.tallies[j],
										 slot.variable, reference_levels[j]);
		if (slot.is_term)
			warn_of_levels(slot.variable, frame->levels[j]);
	}
	keep_sample(frame, &survey);
	return frame;
}

void
visit_in_blocks(const Layout *layout, const char *rows, size_t count, RowVisitor visit,
				void *context)
{
	for (size_t first = 0; first < count; first += BLOCK_ROWS)
	{
		host_check_interrupts();
		visit(rows + first * layout->format->row_size, LESSER(BLOCK_ROWS, count - first), context);
	}
}

static void
visit_stretch(const char *rows, size_t count, void *context)
{
	const BlockScan *scan = context;

	visit_in_blocks(scan->layout, rows, count, scan->visit, scan->context);
}

void
frame_scan_here(const Frame *frame, RowVisitor visit, void *context)
{
	BlockScan scan = {frame->layout, visit, context};

	if (frame->rows)
		visit_stretch(frame->rows, frame->row_count, &scan);
	else
		store_scan(frame->store, visit_stretch, &scan);
}

void
frame_scan(const Frame *frame, RowVisitor visit, void *context)
{
	if (shards_need_scan(frame->shards))
		frame_scan_here(frame, visit, context);
}
