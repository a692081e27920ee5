/*
 * pass.c
 *		Turns packed rows into the sums that a solver needs.
 */
#include "regression/pass.h"

/* A response that every family can evaluate, for rows that are left out. */
#define HARMLESS_RESPONSE 0.5

#define MOST_MATRIX_MEGABYTES 1024

typedef struct Scan
{
	Pass *pass;
	Coefficients coefficients;
	PassVisitor visit;
	void *context;
} Scan;

typedef struct Summing
{
	Information information;
	bool has_directions;
	Sums *sums;
} Summing;

void
coefficients_predict(Coefficients coefficients, const Block *block, double *eta)
{
	double margins[BLOCK_ROWS];

	block_predict(block, coefficients.values, eta);
	for (size_t d = coefficients.direction_count; d-- > 0;)
	{
		block_times(block, coefficients.directions + d * block->design->column_count, margins);
		for (size_t i = 0; i < block->count; i++)
			if (fabs(margins[i]) > SEPARATED_MARGIN)
				eta[i] = copysign(CERTAIN, margins[i]);
	}
}

static size_t
megabytes_of(Shape shape, size_t copies)
{
	return shape_length(shape) * copies * sizeof(double) >> 20;
}

bool
has_room(Shape shape, size_t copies)
{
	return megabytes_of(shape, copies) <= MOST_MATRIX_MEGABYTES;
}

void
require_room(Shape shape, size_t copies)
{
	if (!has_room(shape, copies))
		FAIL(PROBLEM_PAST_LIMIT,
			 formatted("a model of %zu columns is too large to fit", shape.size),
			 formatted("Its matrices would take %zu MB, and the limit is %d MB.",
					   megabytes_of(shape, copies), MOST_MATRIX_MEGABYTES),
			 "Only one factor may have very many levels. Pool the rare levels of the others.");
}

Pass *
pass_create(const Regression *regression)
{
	Pass *pass = NEW(Pass);
	size_t capacity = LESSER(BLOCK_ROWS, regression->frame->row_count);

	pass->regression = regression;
	pass->rows = NEW_ARRAY(RowTerms, 1);
	pass->rows->rounding = pass->rows->sharpest = 0;
	for (size_t p = 0; p < regression->family->predictor_count; p++)
	{
		Shape shape = design_shape(regression->designs[p]);

		pass->firsts[p] = pass->shape.size;
		pass->blocks[p] = block_create(regression->designs[p], capacity);
		if (shape.diagonal_count > pass->shape.diagonal_count)
			pass->shape = (Shape){pass->shape.size, pass->shape.size + shape.diagonal_first,
								  shape.diagonal_count};
		pass->shape.size += shape.size;
		for (size_t q = 0; q <= p; q++)
			pass->crosses[p + q] =
				cross_create(pass->blocks[q], pass->firsts[q], pass->blocks[p], pass->firsts[p]);
	}
	require_room(pass->shape, MATRICES_OF_A_FIT);
	return pass;
}

void
pass_load_outcomes(Pass *pass, const char *rows, size_t count)
{
	const Regression *regression = pass->regression;
	const Layout layout = *regression->frame->layout;
	size_t row_size = layout.format->row_size;
	double *y = pass->rows->y;
	double *w = pass->rows->w;

	pass->rows->count = count;
	for (size_t i = 0; i < count; i++)
	{
		y[i] = row_number(&layout, rows + i * row_size, regression->response_slot);
		w[i] = row_weight(&layout, rows + i * row_size);
	}
	for (size_t i = 0; regression->trials_slot != NO_SLOT && i < count; i++)
	{
		double trials = row_number(&layout, rows + i * row_size, regression->trials_slot);

		y[i] = trials > 0 ? y[i] / trials : HARMLESS_RESPONSE;
		w[i] *= trials;
	}
	if (!regression->adjust)
		return;
	regression->adjust(regression->context, rows, count, y, w);
	for (size_t i = 0; i < count; i++)
		y[i] = w[i] > 0 ? y[i] : HARMLESS_RESPONSE;
}

void
pass_load(Pass *pass, const char *rows, size_t count)
{
	pass_load_outcomes(pass, rows, count);
	for (size_t p = 0; p < pass->regression->family->predictor_count; p++)
		block_load(pass->blocks[p], rows, count);
}

void
pass_predict(Pass *pass, Coefficients coefficients)
{
	RowTerms *rows = pass->rows;

	coefficients_predict(coefficients, pass->blocks[0], rows->eta[0]);
	if (!pass->blocks[1])
		return;
	block_predict(pass->blocks[1], coefficients.values + pass->firsts[1], rows->eta[1]);
	for (size_t i = 0; pass->regression->adjust && i < rows->count; i++)
		if (rows->w[i] == 0)
			rows->eta[0][i] = rows->eta[1][i] = 0;
}

static double
drop_certain_rows(RowTerms *rows)
{
	double dropped = 0;

	for (size_t i = 0; i < rows->count; i++)
		if (fabs(rows->eta[0][i]) == CERTAIN)
		{
			dropped += rows->w[i];
			rows->w[i] = 0;
		}
	return dropped;
}

double
pass_drop_separated(Pass *pass, Coefficients coefficients)
{
	if (coefficients.direction_count == 0)
		return 0;
	pass_predict(pass, coefficients);
	return drop_certain_rows(pass->rows);
}

void
pass_add_gradient(const Pass *pass, double *gradient)
{
	for (size_t p = 0; p < pass->regression->family->predictor_count; p++)
		block_add_transposed(pass->blocks[p], pass->rows->u[p], gradient + pass->firsts[p]);
}

void
pass_add_information(const Pass *pass, Symmetric information)
{
	for (size_t i = 0; i < COUNT_OF(pass->crosses) && pass->crosses[i]; i++)
		cross_add(pass->crosses[i], pass->rows->h[i], information);
}

void
pass_finish_information(const Pass *pass, Symmetric information)
{
	for (size_t i = 0; i < COUNT_OF(pass->crosses) && pass->crosses[i]; i++)
		cross_finish(pass->crosses[i], information);
}

static void
scan_block(const char *rows, size_t count, void *context)
{
	const Scan *scan = context;

	pass_load(scan->pass, rows, count);
	pass_predict(scan->pass, scan->coefficients);
	scan->visit(scan->pass, scan->context);
}

void
pass_scan(Pass *pass, Coefficients coefficients, PassVisitor visit, void *context)
{
	Scan scan = {pass, coefficients, visit, context};

	scan.coefficients.values = shards_agree(shards_of(pass), coefficients.values, pass->shape.size);
	frame_scan(pass->regression->frame, scan_block, &scan);
}

static void
sum_block(Pass *pass, void *context)
{
	const Summing *summing = context;
	Sums *sums = summing->sums;
	RowTerms *rows = pass->rows;

	if (summing->has_directions)
		drop_certain_rows(rows);
	pass->regression->family->evaluate(rows, summing->information);
	sums->value += sum_of(rows->value, rows->count);
	sums->rounding += rows->rounding;
	pass->sharpest = GREATER(pass->sharpest, rows->sharpest);
	pass_add_gradient(pass, sums->gradient);
	pass_add_information(pass, sums->information);
}

void
pass_sum(Pass *pass, Coefficients coefficients, Information information, Sums *sums)
{
	Summing summing = {information, coefficients.direction_count > 0, sums};
	Shards *shards = shards_of(pass);

	pass->sharpest = 0;
	pass_scan(pass, coefficients, sum_block, &summing);
	pass_finish_information(pass, sums->information);
	shards_add(shards, &sums->value, 1);
	shards_add(shards, &sums->rounding, 1);
	shards_add(shards, sums->gradient, pass->shape.size);
	shards_add(shards, sums->information.rows, shape_length(pass->shape));
	shards_greatest(shards, &pass->sharpest, 1);
	shards_merge(shards, information == INFORMATION_OBSERVED ? "observed" : "expected");
}
