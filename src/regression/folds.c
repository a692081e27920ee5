/*
 * folds.c
 *		Deals rows into folds: by a column, or evenly within each class.
 *
 * For the latter, rows are put in the order of a seeded hash of their values, so
 * the folds do not depend on the order of arrival.  A whole weight is dealt as
 * that many rows, so counts give the same folds as single rows.
 */
#include "regression/folds.h"

#define DEFAULT_FOLDS 10
#define KEY_SIZE 16

typedef struct Dealer
{
	const Study *study;
	Pass *pass;
	Folds *folds;
	size_t frame_row_size;
	Store *shuffled;  /* a key and then a fold's row; NULL if they need no shuffling */
	uint64_t **names; /* the hashes of the levels, by variable */
	uint64_t *values; /* what a key is the hash of */
	bool has_whole_weights;
	size_t turns[2]; /* the fold that gets each class's next row */
} Dealer;

typedef struct FoldScan
{
	Block *block;
	FoldVisitor visit;
	void *context;
} FoldScan;

static void
write_row(const Dealer *dealer, char *to, const char *row, double weight)
{
	memcpy(to, row, dealer->frame_row_size);
	memcpy(to + dealer->frame_row_size, &weight, sizeof weight);
}

static void
add_to_fold(const Dealer *dealer, size_t index, const char *row, double weight)
{
	Fold *fold = &dealer->folds->items[index];

	write_row(dealer, store_add(&fold->store, dealer->folds->design->row_size), row, weight);
	fold->weights[weight > 0] += fabs(weight);
}

static void
add_to_shuffled(Dealer *dealer, const char *row, double weight)
{
	const Design *design = dealer->folds->design;
	char *to = store_add(dealer->shuffled, KEY_SIZE + design->row_size);

	for (size_t i = 0; i < design->variable_count; i++)
	{
		const DesignVariable *variable = &design->variables[i];
		const char *at = row + variable->offset;

		if (is_factor(variable->variable))
			dealer->values[i] = dealer->names[i][variable->levels.by_code[*(const uint32_t *) at]];
		else
			memcpy(&dealer->values[i], &(double){*(const PackedNumber *) at + 0.0}, sizeof(double));
	}
	dealer->values[design->variable_count] = weight > 0;

	XXH128_hash_t key =
		XXH3_128bits_withSeed(dealer->values, (design->variable_count + 1) * sizeof(uint64_t),
							  (uint64_t) dealer->study->options.seed);

	memcpy(to, &key, KEY_SIZE);
	write_row(dealer, to + KEY_SIZE, row, weight);
}

static void
split_classes(const char *row, size_t count, void *context)
{
	Dealer *dealer = context;
	const Frame *frame = dealer->pass->regression->frame;
	const RowTerms *rows = dealer->pass->rows;
	size_t slot = dealer->study->fold_slot;

	pass_load_outcomes(dealer->pass, row, count);
	for (size_t i = 0; i < count; i++, row += dealer->frame_row_size)
		for (int class = 0; class < 2; class ++)
		{
			double weight = rows->w[i] * (rows->y[i] - 1 + class);

			if (dealer->has_whole_weights)
				weight = rint(weight);
			if (weight != 0 && dealer->shuffled)
				add_to_shuffled(dealer, row, weight);
			else if (weight != 0)
				add_to_fold(dealer,
							slot == NO_SLOT
								? 0
								: frame->levels[slot].by_code[row_code(frame->layout, row, slot)],
							row, weight);
		}
}

static void
deal_equal_rows(const char *rows, size_t count, void *context)
{
	Dealer *dealer = context;
	size_t row_size = dealer->shuffled->format->row_size;
	size_t folds = dealer->folds->count;
	double weight = 0;

	for (size_t i = 1; i <= count; i++)
		weight += *(const PackedNumber *) (rows + i * row_size - sizeof weight);

	size_t *turn = &dealer->turns[weight > 0];
	bool is_one_row = fabs(weight) == 1 || !dealer->has_whole_weights;
	size_t extras = is_one_row ? 1 : (size_t) fmod(fabs(weight), (double) folds);
	double each = is_one_row ? 0 : (fabs(weight) - (double) extras) / (double) folds;

	for (size_t f = 0; each > 0 && f < folds; f++)
		add_to_fold(dealer, f, rows + KEY_SIZE, copysign(each, weight));
	for (; extras > 0; extras--)
	{
		add_to_fold(dealer, *turn, rows + KEY_SIZE, is_one_row ? weight : copysign(1, weight));
		*turn = *turn + 1 < folds ? *turn + 1 : 0;
	}
}

static void
deal_shuffled(Dealer *dealer)
{
	const Design *design = dealer->folds->design;
	Arena *arena = arena_create();
	Arena *outer = arena_enter(arena);

	dealer->shuffled = NEW(Store);
	store_start(dealer->shuffled,
				store_format_create(KEY_SIZE + design->row_size, KEY_SIZE, 0, 0, 0));
	dealer->values = NEW_ARRAY(uint64_t, design->variable_count + 1);
	dealer->names = NEW_ARRAY(uint64_t *, design->variable_count);
	for (size_t i = 0; i < design->variable_count; i++)
	{
		Levels levels = design->variables[i].levels;

		dealer->names[i] = NEW_ARRAY(uint64_t, levels.count);
		for (size_t level = 0; level < levels.count; level++)
			dealer->names[i][level] = hash_text(levels.names[level]);
	}
	frame_scan(dealer->pass->regression->frame, split_classes, dealer);
	store_scan_keys(dealer->shuffled, deal_equal_rows, dealer);
	arena_enter(outer);
	arena_destroy(arena);
}

static size_t
count_folds(const Study *study, const Frame *frame)
{
	if (study->lambda > 0)
		return 1;
	if (study->fold_slot == NO_SLOT)
		return study->options.folds > 0 ? (size_t) study->options.folds : DEFAULT_FOLDS;

	size_t count = frame->levels[study->fold_slot].count;

	if (count < 2 || count > MOST_FOLDS)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("column %s must name from 2 to %d folds", quoted(study->options.fold),
					   MOST_FOLDS),
			 formatted("It names %zu.", count), "Derive one in the query, such as user_id % 10.");
	return count;
}

/* A fold needs both classes for its AUC, and the rows outside it need both for a fit. */
static void
require_classes(const Study *study, const Folds *folds)
{
	for (int class = 2; class -- > 0;)
	{
		const char *rows = class ? "event" : "non-event";
		size_t holders = 0;

		for (size_t f = 0; f < folds->count; f++)
			holders += folds->items[f].weights[class] > 0;
		if (holders == folds->count)
			continue;
		if (study->fold_slot == NO_SLOT)
			FAIL(PROBLEM_BAD_DATA,
				 formatted("%zu folds need as many %ss, but response %s has only %zu", folds->count,
						   rows, quoted(study->outcome), holders),
				 .hint = "Give fewer \"folds\", or a \"lambda\".");
		if (holders < 2 || study->options.measure == MEASURE_AUC)
			FAIL(PROBLEM_BAD_DATA,
				 formatted("only %zu of the %zu folds in %s have any %s", holders, folds->count,
						   quoted(study->options.fold), rows),
				 .hint = "Use fewer folds, or leave out \"fold\" to have them dealt evenly.");
	}
}

static bool
is_whole(const Frame *frame, size_t slot)
{
	return slot == NO_SLOT || frame->numbers[slot].is_whole;
}

Folds
folds_create(const Study *study, Pass *pass)
{
	const Regression *regression = pass->regression;
	const Frame *frame = regression->frame;
	Design *design = NEW(Design);
	size_t count = count_folds(study, frame);
	Folds folds = {NEW_ZEROS(Fold, count), count, design, LESSER(BLOCK_ROWS, 2 * frame->row_count)};
	Dealer dealer = {study, pass, &folds, regression->designs[0]->row_size,
					 .has_whole_weights = is_whole(frame, frame->layout->weight_slot) &&
										  is_whole(frame, regression->trials_slot) &&
										  is_whole(frame, regression->response_slot)};

	*design = *regression->designs[0];
	design->row_size += sizeof(double);

	StoreFormat *format = store_format_create(design->row_size, 0, 0, 0, 0);

	for (size_t f = 0; f < count; f++)
		store_start(&folds.items[f].store, format);
	if (count > 1 && study->fold_slot == NO_SLOT)
		deal_shuffled(&dealer);
	else
		frame_scan(frame, split_classes, &dealer);
	require_classes(study, &folds);
	return folds;
}

static void
scan_stretch(const char *rows, size_t count, void *context)
{
	const FoldScan *scan = context;
	Block *block = scan->block;
	size_t row_size = block->design->row_size;
	double weights[BLOCK_ROWS];

	for (size_t first = 0; first < count; first += block->capacity)
	{
		block_load(block, rows + first * row_size, LESSER(block->capacity, count - first));
		for (size_t i = 0; i < block->count; i++)
			weights[i] =
				*(const PackedNumber *) (block->rows + (i + 1) * row_size - sizeof(double));
		scan->visit(block, weights, scan->context);
	}
}

void
fold_scan(Fold *fold, Block *block, FoldVisitor visit, void *context)
{
	FoldScan scan = {block, visit, context};

	store_scan(&fold->store, scan_stretch, &scan);
}
