/*
 * pass_task.c
 *		One task of a pass: some chunks of a panel, group by group.
 *
 * Each unit yields one long vector, whose outer product is wanted: its summed
 * columns u, since the unit's effect explains u u' / weight, or its score.
 * These wait in a batch, which BLAS then multiplies at once.  That of a unit with
 * a short history or one level of a factor is mostly zeros, and is faster alone.
 */
#include "tvc/pass_task.h"

#include "numeric/dense.h"

#define BATCH_UNITS 128

/* A vector is sparse if no more than one entry in so many is not 0. */
#define SPARSE_STEP 6

/* Cells of more times than this would fall out of the cache. */
#define MOST_CELL_BYTES ((size_t) 4 << 20)

#define ROWS_PER_CHECK 1024

typedef struct OpenOrder
{
	const Division *division;
	const Scaling *scalings;
	const Chunk *chunks;
	const char *held;
	Order order;
} OpenOrder;

typedef struct PassTask
{
	const OpenOrder *open;
	Group **groups; /* by candidate */
	Group *first_stage;

	Matrix batch;
	size_t batched;
	Matrix products; /* takes the batch, with this sign */
	double sign;
	uint32_t *places; /* of a sparse vector's entries */

	CurveSums sums;
	Cells *cells;
	Arena *cell_arena;

	Accuracy *accuracy;
	double *next_effect;
} PassTask;

static void *
open_order(Text input)
{
	Reader in = reader_of(input, "pass");
	OpenOrder *open = NEW(OpenOrder);
	const Division *division = (const Division *) read_bytes(&in, sizeof *division);

	open->division = division;
	open->scalings = (const Scaling *) read_bytes(&in, division->width * sizeof(Scaling));
	open->chunks = (const Chunk *) read_bytes(&in, division->chunk_count * sizeof(Chunk));
	open->held = read_bytes(&in, division->held_size);
	open->order = order_read(&in, division->width);
	return open;
}

static void
flush_batch(PassTask *task)
{
	Matrix filled = matrix_block(task->batch, 0, 0, task->batched, task->batch.columns);

	matrix_add_gram(task->products, task->sign, filled);
	task->batched = 0;
}

static void
start_batch(PassTask *task, Matrix products, double sign)
{
	task->batch = dense_zeros(BATCH_UNITS, products.rows);
	task->products = products;
	task->sign = sign;
	task->places = NEW_ARRAY(uint32_t, products.rows);
}

/* A vector of zeros to fill. */
static double *
next_in_batch(PassTask *task)
{
	if (task->batched == BATCH_UNITS)
		flush_batch(task);

	double *vector = matrix_row(task->batch, task->batched);

	set_zero(vector, task->batch.columns);
	return vector;
}

/* Takes that vector once it is filled. */
static void
add_outer_product(PassTask *task)
{
	const double *vector = matrix_row(task->batch, task->batched);
	uint32_t *places = task->places;
	size_t count = 0;

	for (uint32_t k = 0; k < task->batch.columns; k++)
	{
		places[count] = k;
		count += vector[k] != 0;
	}
	if (count * SPARSE_STEP > task->batch.columns)
	{
		task->batched++;
		return;
	}
	for (size_t a = 0; a < count; a++)
	{
		double *row = matrix_row(task->products, places[a]);
		double factor = task->sign * vector[places[a]];

		for (size_t b = 0; b <= a; b++)
			row[places[b]] += factor * vector[places[b]];
	}
}

static void
start_cells(PassTask *task)
{
	task->cell_arena = arena_create();

	Arena *outer = arena_enter(task->cell_arena);

	task->cells = cells_create(task->groups[0]->equation->count + 1);
	arena_enter(outer);
}

static void
flush_cells(PassTask *task)
{
	const Cells *cells = task->cells;
	Matrix products = dense_zeros(cells->width, cells->width);

	for (size_t code = 0; code < cells->keys->count; code++)
	{
		double rows = cell_unpack(cell_numbered(cells, code), products);

		sums_add_time(task->sums, task->groups[0]->equation, key_time(cells->keys->entries[code]),
					  rows, products);
	}
	host_free(products.values);
	arena_destroy(task->cell_arena);
}

/* Returns the rows' weight. */
VECTORIZED static double
add_to_cells(PassTask *task, const Group *group, Span span)
{
	size_t width = task->cells->width;
	size_t most_cells = MOST_CELL_BYTES / (task->cells->length * sizeof(double));
	double weight = 0;

	for (size_t i = span.first; i < span.end; i++)
	{
		cell_add(cell_of(task->cells, time_key(&group->sources[i][TIME_COLUMN])),
				 group->z + i * group->stride, width, group->weights[i]);
		weight += group->weights[i];
		if (UNLIKELY(task->cells->keys->count > most_cells))
		{
			flush_cells(task);
			start_cells(task);
		}
		if (UNLIKELY(i % ROWS_PER_CHECK == ROWS_PER_CHECK - 1))
			host_check_interrupts();
	}
	return weight;
}

/* Half 0 is empty unless it is split.  Rows of one time have no order, so they stay together. */
static Span
half_of(const Group *group, bool is_split, int half)
{
	size_t middle = is_split ? group->count / 2 : 0;

	while (middle > 0 &&
		   group->sources[middle - 1][TIME_COLUMN] == group->sources[middle][TIME_COLUMN])
		middle--;
	return half == 0 ? (Span){0, middle} : (Span){middle, group->count};
}

static void
add_span_sums(PassTask *task, Group *group, Span span)
{
	const Equation *equation = group->equation;
	RowTotals *totals = task->sums.totals;
	double effect = equation->family == CURVE_GAUSSIAN ? 0 : span_effect(group, span);

	if (isinf(effect))
	{
		totals->idle_rows += (double) (span.end - span.first);
		return;
	}
	totals->deviance += span_linearize(group, span, effect);
	totals->units++;
	for (size_t i = span.first; equation->family == CURVE_QUASIPOISSON && i < span.end; i++)
		totals->squared_errors += (group->y[i] - group->mu[i]) * (group->y[i] - group->mu[i]);

	double weight = add_to_cells(task, group, span);

	totals->weight += weight;
	if (!equation->has_unit_effects)
		return;

	double factor = 1 / sqrt(weight);

	totals->log_weights += log(weight);
	for (size_t i = span.first; i < span.end; i++)
		group->weights[i] *= factor;
	span_add_weighted(group, span, next_in_batch(task));
	add_outer_product(task);
}

static void
add_span_score(Group *group, Span span, double *score)
{
	double effect = span_effect(group, span);

	if (isinf(effect))
		return;
	span_residuals(group, span, effect);
	span_add_weighted(group, span, score);
}

static void
add_sums_or_scores(PassTask *task, const double *rows, size_t count)
{
	const Order *order = &task->open->order;
	double *score = order->kind == PASS_SCORES ? next_in_batch(task) : NULL;

	for (size_t i = 0, at = 0; i < order->count; i++)
	{
		Group *group = task->groups[i];

		group_load(group, rows, count, false, task->first_stage);
		for (int half = 0; half < 2; half++)
		{
			Span span = half_of(group, order->candidates[i].is_split, half);

			if (span.first == span.end)
				continue;
			if (score)
				add_span_score(group, span, score + at);
			else
				add_span_sums(task, group, span);
		}
		at += raw_size(group->equation);
	}
	if (score)
		add_outer_product(task);
}

VECTORIZED static void
add_errors(Errors *errors, Group *group, double effect)
{
	const double *y = group->y, *mu = group->mu;
	double squared = 0, absolute = 0, outcomes = 0;

	span_predict(group, (Span){0, group->count}, effect);
#pragma omp simd reduction(+ : squared, absolute, outcomes)
	for (size_t i = 0; i < group->count; i++)
	{
		squared += (y[i] - mu[i]) * (y[i] - mu[i]);
		absolute += fabs(y[i] - mu[i]);
		outcomes += fabs(y[i]);
	}
	errors->rows += (double) group->count;
	errors->squared += squared;
	errors->absolute += absolute;
	errors->outcomes += outcomes;
}

VECTORIZED static double
sum_of_exponentials(const double *values, size_t count)
{
	double sum = 0;

#pragma omp simd reduction(+ : sum)
	for (size_t i = 0; i < count; i++)
		sum += exp(values[i]);
	return sum;
}

static void
add_effect(PassTask *task, const double *rows, size_t count)
{
	Accuracy *accuracy = task->accuracy;
	Group *group = task->groups[0];

	group_load(group, rows, count, false, NULL);

	size_t fitted = group->count;
	double effect = fitted > 0 ? span_effect(group, (Span){0, fitted}) : NAN;

	*task->next_effect++ = effect;
	add_errors(&accuracy->fitted, group, effect);
	if (isfinite(effect))
	{
		accuracy->effect_sum += (double) fitted * effect;
		accuracy->effect_rows += (double) fitted;
	}
	if (task->open->order.wanted == WANT_EXPONENTIALS)
	{
		accuracy->exp_outcomes += sum_of_exponentials(group->y, fitted);
		accuracy->exp_predictions += sum_of_exponentials(group->mu, fitted);
	}
	if (fitted == 0 && group->equation->has_unit_effects)
		accuracy->unseen_rows += (double) count;
	else if (fitted < count)
	{
		group_load(group, rows, count, true, NULL);
		add_errors(&accuracy->held_out, group, fitted > 0 ? effect : 0);
	}
}

static void
add_group(PassTask *task, const double *rows, size_t count)
{
	if (task->first_stage)
	{
		group_load(task->first_stage, rows, count, false, NULL);

		Span all = {0, task->first_stage->count};

		if (all.end > 0)
			span_residuals(task->first_stage, all, span_effect(task->first_stage, all));
	}
	if (task->open->order.kind == PASS_EFFECTS)
		add_effect(task, rows, count);
	else
		add_sums_or_scores(task, rows, count);
}

static void
add_chunk(PassTask *task, Chunk chunk, Writer *buffer)
{
	const Division *division = task->open->division;
	const double *values;
	uint64_t rows = 0;

	if (division->is_filed)
	{
		size_t size = chunk.length * sizeof(double);

		buffer->length = 0;
		host_file_read(chunk.place, write_space(buffer, size), size);
		values = (const double *) buffer->bytes;
	}
	else
		values = (const double *) (task->open->held + chunk.place.offset);
	for (size_t at = 0, count; at < chunk.length; at += 1 + count * division->width)
	{
		count = (size_t) values[at];
		add_group(task, values + at + 1, count);
		rows += count;
	}
	progress_add(rows);
}

static Group *
group_for(const OpenOrder *open, const Candidate *candidate)
{
	return group_create(candidate->equation, candidate->curves, open->division->width,
						open->scalings);
}

static PassTask
start_task(const OpenOrder *open, double *slot)
{
	const Order *order = &open->order;
	PassTask task = {open, NEW_ARRAY(Group *, order->count),
					 order->first_stage ? group_for(open, order->first_stage) : NULL};
	size_t size = order_score_size(order);

	for (size_t i = 0; i < order->count; i++)
		task.groups[i] = group_for(open, &order->candidates[i]);
	if (order->kind == PASS_SUMS)
	{
		task.sums = sums_at(order->candidates[0].equation, slot);
		start_batch(&task, matrix_block(task.sums.products, 0, 0, size, size), -1);
		start_cells(&task);
	}
	else if (order->kind == PASS_SCORES)
		start_batch(&task, matrix_of(slot, size, size), 1);
	else
	{
		task.accuracy = (Accuracy *) slot;
		task.next_effect = slot + ACCURACY_LENGTH;
	}
	return task;
}

static void
run_pass_task(void *context, size_t number, void *slot)
{
	const OpenOrder *open = context;
	Span chunks = chunks_of_task(open->division->chunk_count, number, open->division->task_count);
	PassTask task = start_task(open, slot);
	Writer buffer = writer_create();

	for (size_t i = chunks.first; i < chunks.end; i++)
		add_chunk(&task, open->chunks[i], &buffer);
	if (task.cells)
		flush_cells(&task);
	if (task.batched > 0)
		flush_batch(&task);
}

const TaskKind pass_tasks = {"pass over rows", open_order, run_pass_task};
REGISTER_TASK_KIND(pass_tasks)
