/*
 * pooled.c
 *		Adds up a pooled fit's rows as they arrive.
 *
 * Rows wait in a short batch, so that each term is computed in a loop of its own.
 * Where there is an intercept, the first y is taken from all, against cancellation.
 */
#include "tvc/pooled.h"

#include "base/sort.h"
#include "design/block.h"
#include "numeric/dense.h"
#include "tvc/units.h"

#define BATCH_ROWS 64
#define MOST_CELL_BYTES ((size_t) 64 << 20)

/* Its terms hold slots of numbers, and the offsets follow them. */
typedef struct Recipe
{
	size_t response;
	size_t term_count;
	size_t offset_count;
	bool has_intercept;
	Term terms[];
} Recipe;

struct Pooled
{
	const Layout *layout;
	const Recipe *recipe;
	Cells *cells;
	uint64_t dropped_rows;
	bool has_overflowed;
	double shift;

	size_t batched;
	char *rows;
	Matrix z;
	char *key; /* the time and the codes */
	size_t key_size;
};

static void
write_numbers_of(Writer *out, const Formula *formula, TermList terms)
{
	for (const Term *term = terms.items; term < terms.items + terms.count; term++)
	{
		Term numbers = {0};

		for (size_t i = 0; i < term->count; i++)
			if (!is_factor(formula->variables[term->variables[i]]))
				numbers.variables[numbers.count++] =
					(uint16_t) formula->variables[term->variables[i]].slot;
		write_bytes(out, &numbers, sizeof numbers);
	}
}

Text
pooled_recipe(const Formula *formula)
{
	const FormulaPart *part = &formula->parts[0];
	Recipe recipe = {formula->variables[0].slot, part->terms.count, part->offsets.count,
					 part->terms.items[0].count == 0};
	Writer out = writer_create();

	write_bytes(&out, &recipe, offsetof(Recipe, terms));
	write_numbers_of(&out, formula, part->terms);
	write_numbers_of(&out, formula, part->offsets);
	return writer_text(&out);
}

Pooled *
pooled_start(const Layout *layout, Text recipe)
{
	Pooled *pooled = NEW(Pooled);

	pooled->layout = layout;
	pooled->recipe = (const Recipe *) text_copy(recipe).bytes;
	pooled->cells = cells_create(pooled->recipe->term_count + 1);
	pooled->rows = host_alloc(BATCH_ROWS, layout->format->row_size);
	pooled->z = dense_zeros(BATCH_ROWS, round_up(pooled->cells->width, QUAD));
	pooled->key_size = sizeof(double) + layout->labels.count * sizeof(uint32_t);
	pooled->key = NEW_ARRAY(char, pooled->key_size);
	return pooled;
}

static ALWAYS_INLINE double
batch_number(const Pooled *pooled, size_t row, size_t slot)
{
	return row_number(pooled->layout, pooled->rows + row * pooled->layout->format->row_size, slot);
}

static ALWAYS_INLINE void
fill_z(Pooled *pooled)
{
	const Recipe *recipe = pooled->recipe;
	size_t count = pooled->batched, stride = pooled->z.stride;
	double *y = pooled->z.values + recipe->term_count;

	for (size_t j = 0; j < recipe->term_count; j++)
	{
		const Term *term = &recipe->terms[j];
		double *z = pooled->z.values + j;

		for (size_t i = 0; i < count; i++)
			z[i * stride] = term->count > 0 ? batch_number(pooled, i, term->variables[0]) : 1;
		for (size_t k = 1; k < term->count; k++)
			for (size_t i = 0; i < count; i++)
				z[i * stride] *= batch_number(pooled, i, term->variables[k]);
	}
	for (size_t i = 0; i < count; i++)
		y[i * stride] = batch_number(pooled, i, recipe->response);
	for (size_t j = recipe->term_count; j < recipe->term_count + recipe->offset_count; j++)
		for (size_t i = 0; i < count; i++)
			y[i * stride] -= batch_number(pooled, i, recipe->terms[j].variables[0]);
	if (pooled->cells->keys->count == 0 && recipe->has_intercept)
		pooled->shift = y[0];
	for (size_t i = 0; i < count; i++)
		y[i * stride] -= pooled->shift;
}

static void
check_size(Pooled *pooled)
{
	const Cells *cells = pooled->cells;

	pooled->has_overflowed |= cells->keys->count * cells->length * sizeof(double) >
							  LESSER(MOST_CELL_BYTES, host_row_budget());
}

VECTORIZED static void
add_batch(Pooled *pooled)
{
	const Layout *layout = pooled->layout;
	size_t width = pooled->cells->width;

	if (pooled->batched == 0)
		return;
	fill_z(pooled);
	for (size_t i = 0; i < pooled->batched; i++)
	{
		double time = batch_number(pooled, i, TIME_SLOT);
		double *cell;

		if (layout->labels.count == 0)
			cell = cell_of(pooled->cells, time_key(&time));
		else
		{
			memcpy(pooled->key, &time, sizeof time);
			memcpy(pooled->key + sizeof time,
				   pooled->rows + i * layout->format->row_size + code_offset(layout, 0),
				   pooled->key_size - sizeof time);
			cell = cell_of(pooled->cells, (Text){pooled->key, pooled->key_size});
		}
		cell_add(cell, matrix_row(pooled->z, i), width, 1);
	}
	pooled->batched = 0;
	check_size(pooled);
}

void
pooled_add(Pooled *pooled, const FieldValue *values)
{
	if (!values)
		pooled->dropped_rows++;
	else if (!pooled->has_overflowed)
	{
		layout_pack(pooled->layout, values,
					pooled->rows + pooled->batched * pooled->layout->format->row_size);
		if (++pooled->batched == BATCH_ROWS)
			add_batch(pooled);
	}
}

bool
pooled_finish(Pooled *pooled)
{
	add_batch(pooled);
	return !pooled->has_overflowed;
}

static uint32_t
key_code(Text key, size_t label)
{
	uint32_t code;

	memcpy(&code, key.bytes + sizeof(double) + label * sizeof code, sizeof code);
	return code;
}

void
pooled_export(Pooled *pooled, Writer *out)
{
	const Cells *cells = pooled->cells;
	bool is_whole = pooled_finish(pooled);

	write_varint(out, is_whole);
	write_varint(out, pooled->dropped_rows);
	write_double(out, pooled->shift);
	for (size_t cell = 0; is_whole && cell < cells->keys->count; cell++)
	{
		Text key = cells->keys->entries[cell];

		write_double(out, key_time(key));
		for (size_t i = 0; i < pooled->layout->labels.count; i++)
			write_text(out, pooled->layout->format->dictionaries[i]->entries[key_code(key, i)]);
		write_bytes(out, cell_numbered(cells, cell), cells->length * sizeof(double));
	}
}

void
pooled_import(Pooled *pooled, Reader *in)
{
	Cells *cells = pooled->cells;
	size_t size = cells->length * sizeof(double);
	double *theirs = NEW_ARRAY(double, cells->length);

	pooled->has_overflowed |= read_varint(in) == 0;
	pooled->dropped_rows += read_varint(in);

	double shift = read_double(in);

	if (cells->keys->count == 0)
		pooled->shift = shift;
	while (reader_remaining(in) > 0 && !pooled->has_overflowed)
	{
		double time = read_double(in);

		memcpy(pooled->key, &time, sizeof time);
		for (size_t i = 0; i < pooled->layout->labels.count; i++)
		{
			uint32_t code = dictionary_code(pooled->layout->format->dictionaries[i], read_text(in));

			memcpy(pooled->key + sizeof time + i * sizeof code, &code, sizeof code);
		}
		memcpy(theirs, read_bytes(in, size), size);
		cell_shift_last(theirs, cells->width, shift - pooled->shift);
		add_scaled(cell_of(cells, (Text){pooled->key, pooled->key_size}), 1, theirs, cells->length);
		check_size(pooled);
	}
}

/* With every number 1, the design turns it into each term's column, or a reference level's 0. */
static void
fill_example(const Pooled *pooled, size_t cell, char *row)
{
	const Layout *layout = pooled->layout;

	for (size_t slot = 0; slot < layout->numbers.count; slot++)
		*(PackedNumber *) (row + number_offset(layout, slot)) = 1;
	memcpy(row + code_offset(layout, 0), pooled->cells->keys->entries[cell].bytes + sizeof(double),
		   pooled->key_size - sizeof(double));
}

Collection *
pooled_collection(const Pooled *pooled)
{
	Collection *collection = NEW(Collection);

	collection_start(collection, pooled->layout);
	collection->dropped_rows = pooled->dropped_rows;
	for (size_t cell = 0; cell < pooled->cells->keys->count; cell++)
		fill_example(pooled, cell, store_add(&collection->store, pooled->layout->format->row_size));
	return collection;
}

Timeline
pooled_timeline(const Pooled *pooled)
{
	Timeline timeline = timeline_create();

	for (size_t cell = 0; cell < pooled->cells->keys->count; cell++)
		timeline_add(&timeline, key_time(pooled->cells->keys->entries[cell]));
	return timeline;
}

/* Fills, for each term and then y, its place among the regressors; or SIZE_MAX for none. */
static void
find_places(const Block *example, const Equation *equation, size_t *places)
{
	const Design *design = example->design;

	for (size_t j = 0, entry = 0; j < design->term_count; j++)
	{
		const DesignTerm *term = &design->terms[j];
		size_t column = term->is_sparse ? example->columns[entry] : term->first;

		places[j] = term->is_sparse && example->values[entry] == 0
						? SIZE_MAX
						: equation->regressors[column].place;
		entry += term->is_sparse;
	}
	places[design->term_count] = equation->count;
}

static KeyedIndex *
cells_by_time(const Cells *cells)
{
	KeyedIndex *order = NEW_ARRAY(KeyedIndex, cells->keys->count);

	for (size_t cell = 0; cell < cells->keys->count; cell++)
	{
		order[cell].index = cell;
		memcpy(&order[cell].key, cells->keys->entries[cell].bytes, sizeof(double));
	}
	sort_by_key(order, cells->keys->count);
	return order;
}

CurveSums
pooled_sums(const Pooled *pooled, const Design *design, Equation *equation)
{
	const Cells *cells = pooled->cells;
	const KeyedIndex *order = cells_by_time(cells);
	CurveSums sums = sums_at(equation, NEW_ZEROS(double, sums_length(equation)));
	Matrix of_cell = dense_zeros(cells->width, cells->width);
	Matrix of_time = dense_zeros(equation->count + 1, equation->count + 1);
	Block *example = block_create(design, 1);
	size_t *places = NEW_ARRAY(size_t, cells->width);
	double rows = 0;

	equation->shift = pooled->shift;
	for (size_t i = 0; i < cells->keys->count; i++)
	{
		fill_example(pooled, order[i].index, pooled->rows);
		block_load(example, pooled->rows, 1);
		find_places(example, equation, places);
		rows += cell_unpack(cell_numbered(cells, order[i].index), of_cell);
		for (size_t a = 0; a < cells->width; a++)
			for (size_t b = 0; b < cells->width; b++)
				if (places[a] != SIZE_MAX && places[b] != SIZE_MAX)
					matrix_row(of_time, places[a])[places[b]] += matrix_row(of_cell, a)[b];
		if (i + 1 < cells->keys->count && order[i + 1].key == order[i].key)
			continue;
		sums_add_time(sums, equation, key_time(cells->keys->entries[order[i].index]), rows,
					  of_time);
		set_zero(of_time.values, of_time.rows * of_time.columns);
		rows = 0;
		host_check_interrupts();
	}
	dense_mirror(sums.products);
	return sums;
}
