/*
 * units.c
 *		Collects rows so that they come back unit by unit.
 */
#include "tvc/units.h"

#include "base/sort.h"
#include "base/tasks.h"
#include "tvc/equation.h"

/* A row takes its own numbers and about this many more, and a unit may take so many in all. */
#define NUMBERS_BESIDE_A_ROW 15
#define MOST_NUMBERS_OF_A_UNIT 200000000

typedef struct RowPlace
{
	double time;
	uint32_t unit;
	uint32_t row;
} RowPlace;

typedef struct UnitScan
{
	const Layout *layout;
	bool in_time_order;
	UnitVisitor visit;
	void *context;
	Writer places;
	Writer sorted;
} UnitScan;

Layout *
units_layout(InputRow input, Text time_column, Text unit_column)
{
	Layout *layout = layout_create(input);

	layout_add_time(layout, time_column);
	if (unit_column.bytes)
	{
		layout_add_label(layout, unit_column);
		layout->key_field = layout->labels.items[UNIT_SLOT].field;
		layout->key_size = sizeof(uint64_t);
	}
	return layout;
}

void
units_add(Collection *collection, const FieldValue *values)
{
	const Layout *layout = collection->layout;

	if (!layout_has_units(layout))
	{
		collection_add(collection, values);
		return;
	}
	if (!values || values[layout->key_field].label.length == 0)
	{
		collection->dropped_rows++;
		return;
	}

	uint64_t key = hash_text(values[layout->key_field].label);
	char *row = store_add(&collection->store, layout->format->row_size);

	collection->new_levels += layout_pack(layout, values, row);
	memcpy(row, &key, sizeof key);
	if (UNLIKELY(collection->new_levels > MOST_REGRESSORS + layout->labels.count))
		require_few_regressors(collection->new_levels - layout->labels.count);
}

Frame *
frame_of_source(Collection *collection, TextPairs references)
{
	if (!collection->shards && store_row_count(&collection->store) + collection->dropped_rows == 0)
		FAIL(PROBLEM_BAD_DATA, "the source has no rows",
			 .hint = "Check its WHERE clause, and any row security on it.");
	return frame_create(collection, references);
}

void
require_small_units(const Frame *frame, size_t width)
{
	Levels units = frame->levels[UNIT_SLOT];
	size_t most = MOST_NUMBERS_OF_A_UNIT / (width + NUMBERS_BESIDE_A_ROW);

	for (size_t i = 0; i < units.count; i++)
		if (units.weights[i] > (double) most)
			FAIL(PROBLEM_PAST_LIMIT, formatted("unit %s has too many rows", quoted(units.names[i])),
				 formatted("It has %.0f, and with these terms may have %zu.", units.weights[i],
						   most),
				 "Make a column with a few large groups a factor of the formula, or add up rows "
				 "in the query.");
}

static inline bool
place_precedes(const RowPlace *a, const RowPlace *b, const void *unused)
{
	return a->unit != b->unit ? a->unit < b->unit : a->time < b->time;
}

DEFINE_SORT(sort_places, RowPlace, place_precedes)

static bool
needs_sorting(const UnitScan *scan, const char *rows, size_t count)
{
	const Layout *layout = scan->layout;
	size_t size = layout->format->row_size;

	for (const char *row = rows + size; row < rows + count * size; row += size)
		if (row_code(layout, row, UNIT_SLOT) != row_code(layout, rows, UNIT_SLOT) ||
			(scan->in_time_order &&
			 row_number(layout, row, TIME_SLOT) < row_number(layout, row - size, TIME_SLOT)))
			return true;
	return false;
}

static const char *
sorted_rows(UnitScan *scan, const char *rows, size_t count)
{
	const Layout *layout = scan->layout;
	size_t size = layout->format->row_size;

	scan->places.length = scan->sorted.length = 0;

	RowPlace *places = (RowPlace *) write_space(&scan->places, count * sizeof *places);

	for (uint32_t i = 0; i < count; i++)
		places[i] = (RowPlace){row_number(layout, rows + i * size, TIME_SLOT),
							   row_code(layout, rows + i * size, UNIT_SLOT), i};
	sort_places(places, count, NULL);
	for (size_t i = 0; i < count; i++)
		write_bytes(&scan->sorted, rows + places[i].row * size, size);
	return scan->sorted.bytes;
}

static void
visit_key(const char *rows, size_t count, void *context)
{
	UnitScan *scan = context;
	const Layout *layout = scan->layout;
	size_t size = layout->format->row_size;

	if (needs_sorting(scan, rows, count))
		rows = sorted_rows(scan, rows, count);
	for (size_t first = 0, end = 0; first < count; first = end)
	{
		uint32_t unit = row_code(layout, rows + first * size, UNIT_SLOT);

		while (end < count && row_code(layout, rows + end * size, UNIT_SLOT) == unit)
			end++;
		scan->visit(layout->format->dictionaries[UNIT_SLOT]->entries[unit], rows + first * size,
					end - first, scan->context);
	}
	progress_add(count);
}

void
units_scan(Collection *collection, bool in_time_order, UnitVisitor visit, void *context)
{
	UnitScan scan = {collection->layout, in_time_order,  visit, context,
					 writer_create(),    writer_create()};

	progress_stage("grouping rows", store_row_count(&collection->store));
	store_scan_keys(&collection->store, visit_key, &scan);
	host_free(scan.places.bytes);
	host_free(scan.sorted.bytes);
}
