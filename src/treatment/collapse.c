/*
 * collapse.c
 *		Counts the rows of each combination of covariates, by cell.
 */
#include "base/sort.h"
#include "treatment/design.h"

/* Each takes about 300 bytes at the peak, with ten terms. */
#define MOST_DISTINCT_ROWS 10000000
#define MARK_SLOTS (1 << 24)

_Static_assert(MOST_DISTINCT_ROWS + BLOCK_ROWS < MARK_SLOTS, "a slot stays empty");

typedef struct Collapser
{
	const Frame *frame;
	const TreatmentPlan *plan;
	bool *keeps_number; /* by slot */
	bool *keeps_label;
	char *key; /* a row with only those, and with levels in place of codes */
	Dictionary *keys;
	double (*weights)[CELL_COUNT];
	size_t capacity;
	double totals[CELL_COUNT];
	double broken_weight; /* of rows with the next outcome but not the first */
} Collapser;

/* Counts distinct keys by their hashes, which about once in 100 million keys agree. */
typedef struct Census
{
	const Collapser *collapser;
	uint32_t *marks; /* 0 in an empty slot */
	size_t count;
} Census;

static void
keep_variables(Collapser *collapser, const FormulaPart *part)
{
	for (const Term *term = part->terms.items; term < part->terms.items + part->terms.count; term++)
		for (size_t i = 0; i < term->count; i++)
		{
			Variable variable = part->variables[term->variables[i]];

			(is_factor(variable) ? collapser->keeps_label
								 : collapser->keeps_number)[variable.slot] = true;
		}
}

static CopulaCell
cell_of(Collapser *collapser, const char *row)
{
	const Layout *layout = collapser->frame->layout;
	const TreatmentPlan *plan = collapser->plan;
	bool shows[MOST_EQUATIONS] = {0};

	for (int j = 0; j < plan->equations; j++)
		shows[j] = row_number(layout, row, plan->responses[j].slot) != 0;
	collapser->broken_weight += (shows[2] && !shows[1]) * row_weight(layout, row);
	return shows[0] * CELL_10 + shows[1] * (plan->equations == 2 ? CELL_01 : CELL_010 + shows[2]);
}

/* It lasts until the next call. */
static Text
key_of(const Collapser *collapser, const char *row)
{
	const Layout *layout = collapser->frame->layout;
	PackedNumber *numbers = (PackedNumber *) (collapser->key + number_offset(layout, 0));
	uint32_t *levels = (uint32_t *) (collapser->key + code_offset(layout, 0));

	for (size_t j = 0; j < layout->numbers.count; j++)
		if (collapser->keeps_number[j])
			numbers[j] = row_number(layout, row, j) + 0.0; /* no minus zero */
	for (size_t j = 0; j < layout->labels.count; j++)
		if (collapser->keeps_label[j])
			levels[j] = collapser->frame->levels[j].by_code[row_code(layout, row, j)];
	return (Text){collapser->key, layout->format->row_size};
}

static void
mark_rows(const char *rows, size_t count, void *context)
{
	Census *census = context;
	size_t row_size = census->collapser->frame->layout->format->row_size;
	uint64_t hashes[BLOCK_ROWS];

	for (size_t i = 0; i < count; i++)
	{
		hashes[i] = hash_text(key_of(census->collapser, rows + i * row_size));
		__builtin_prefetch(census->marks + hashes[i] % MARK_SLOTS);
	}
	for (size_t i = 0; i < count; i++)
	{
		uint32_t mark = (uint32_t) (hashes[i] >> 32) | 1;
		size_t slot = hashes[i] % MARK_SLOTS;

		while (census->marks[slot] != 0 && census->marks[slot] != mark)
			slot = (slot + 1) % MARK_SLOTS;
		census->count += census->marks[slot] == 0;
		census->marks[slot] = mark;
	}
	if (census->count > MOST_DISTINCT_ROWS)
		FAIL(PROBLEM_PAST_LIMIT, "too many distinct combinations of covariates",
			 formatted("A treatment model may have %d.", MOST_DISTINCT_ROWS),
			 "Round the numeric covariates, or fit a sample.");
}

/* Before any is kept, so that a refusal takes 64 MB however wide the rows are. */
static void
require_few_distinct_rows(const Collapser *collapser)
{
	if (collapser->frame->row_count <= MOST_DISTINCT_ROWS)
		return;

	Census census = {collapser, NEW_ZEROS(uint32_t, MARK_SLOTS)};

	frame_scan(collapser->frame, mark_rows, &census);
	host_free(census.marks);
}

static void
count_rows(const char *rows, size_t count, void *context)
{
	Collapser *collapser = context;
	const Layout *layout = collapser->frame->layout;
	size_t row_size = layout->format->row_size;

	for (const char *row = rows; row < rows + count * row_size; row += row_size)
	{
		uint32_t known = collapser->keys->count;
		uint32_t code = dictionary_code(collapser->keys, key_of(collapser, row));
		CopulaCell cell = cell_of(collapser, row);

		if (code == known)
		{
			RESERVE(collapser->weights, collapser->capacity, code + 1);
			set_zero(collapser->weights[code], CELL_COUNT);
		}
		collapser->weights[code][cell] += row_weight(layout, row);
		collapser->totals[cell] += row_weight(layout, row);
	}
}

static void
require_binary_responses(const Frame *frame, const TreatmentPlan *plan)
{
	require_both_arms(frame, plan->responses[0]);
	for (int j = 1; j < plan->equations; j++)
	{
		NumberSummary y = frame->numbers[plan->responses[j].slot];

		if (!is_zero_or_one(y))
			FAIL(PROBLEM_OUT_OF_RANGE,
				 formatted("outcome %s must be boolean, or 0 or 1",
						   quoted(variable_name(plan->responses[j]))),
				 formatted("Its values run from %g to %g%s.", y.low, y.high,
						   y.is_whole ? "" : ", with fractions"),
				 "Compare it with 0 in the query, or use propensity_agg for an amount.");
		require_varying_outcome(frame, plan->responses[j]);
	}
}

static void
require_funnel(const Collapser *collapser)
{
	const char *outcome = quoted(collapser->plan->responses[1].column);
	const char *next = quoted(collapser->plan->responses[2].column);

	if (collapser->broken_weight > 0)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("%.15g %s %s without %s", collapser->broken_weight,
					   collapser->broken_weight == 1 ? "row has" : "rows have", next, outcome),
			 "The next outcome can only follow the outcome.",
			 "Correct those rows or leave them out, or fit the next outcome by itself.");
	if (collapser->totals[CELL_010] + collapser->totals[CELL_110] == 0)
		FAIL(PROBLEM_BAD_DATA, formatted("%s always follows %s", next, outcome),
			 "A second step needs rows that stop after the first.", "Leave out next_outcome.");
}

static void
arrange(const Collapser *collapser, Collapsed *collapsed)
{
	const Layout *layout = collapser->frame->layout;
	size_t row_size = layout->format->row_size;
	uint32_t *order = NEW_ARRAY(uint32_t, collapsed->count);

	for (uint32_t i = 0; i < collapsed->count; i++)
		order[i] = i;
	sort_by_text(order, collapsed->count, collapser->keys->entries);
	for (size_t i = 0; i < collapsed->count; i++)
	{
		char *row = collapsed->rows + i * row_size;
		uint32_t *codes = (uint32_t *) (row + code_offset(layout, 0));

		host_check_interrupts();
		memcpy(row, collapser->keys->entries[order[i]].bytes, row_size);
		for (size_t j = 0; j < layout->labels.count; j++)
			codes[j] = collapser->frame->levels[j].codes[codes[j]];
		memcpy(collapsed->weights[i], collapser->weights[order[i]], sizeof collapsed->weights[i]);
	}
}

Collapsed
collapse_rows(const Frame *frame, const TreatmentPlan *plan)
{
	require_binary_responses(frame, plan);

	const Layout *layout = frame->layout;
	Arena *arena = arena_create(), *outer = arena_enter(arena);
	Collapser collapser = {frame,
						   plan,
						   NEW_ZEROS(bool, layout->numbers.count),
						   NEW_ZEROS(bool, layout->labels.count),
						   NEW_ZEROS(char, layout->format->row_size),
						   dictionary_create(),
						   host_alloc(0, sizeof *collapser.weights)};

	keep_variables(&collapser, &plan->formulas.selection);
	keep_variables(&collapser, &plan->formulas.adjustment);
	for (size_t g = 0; g < plan->grouping_count; g++)
		collapser.keeps_label[plan->groupings[g]] = true;
	require_few_distinct_rows(&collapser);
	frame_scan(frame, count_rows, &collapser);
	if (plan->equations == 3)
		require_funnel(&collapser);
	arena_enter(outer);

	size_t count = collapser.keys->count;
	Collapsed collapsed = {count, host_alloc(count, layout->format->row_size),
						   host_alloc(count, sizeof *collapsed.weights)};

	arrange(&collapser, &collapsed);
	arena_destroy(arena);
	return collapsed;
}
