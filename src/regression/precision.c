/*
 * precision.c
 *		Finds the levels at which a beta regression's precision has no bound.
 */
#include "regression/identify.h"

typedef struct RangeScan
{
	Pass *pass;
	const DesignVariable *factor;
	double *lows; /* of the response, by level */
	double *highs;
} RangeScan;

void
reject_unbounded_precision(const char *where)
{
	FAIL(PROBLEM_BAD_DATA, formatted("the precision has no finite estimate at %s", where),
		 "The mean fits those rows exactly, so the likelihood rises for ever with their precision.",
		 "Pool rare levels, or use fewer terms.");
}

static void
measure_ranges(const char *packed, size_t count, void *context)
{
	const RangeScan *scan = context;
	const RowTerms *rows = scan->pass->rows;
	const Layout *layout = scan->pass->regression->frame->layout;

	pass_load_outcomes(scan->pass, packed, count);
	for (size_t i = 0; i < count; i++, packed += layout->format->row_size)
	{
		uint32_t level =
			scan->factor->levels.by_code[row_code(layout, packed, scan->factor->variable.slot)];

		if (rows->w[i] == 0)
			continue;
		scan->lows[level] = LESSER(scan->lows[level], rows->y[i]);
		scan->highs[level] = GREATER(scan->highs[level], rows->y[i]);
	}
}

static const DesignVariable *
main_factor(const Design *design, size_t slot)
{
	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		if (term->is_sparse && term->term.count == 1 &&
			design->variables[term->term.variables[0]].variable.slot == slot)
			return &design->variables[term->term.variables[0]];
	return NULL;
}

void
require_bounded_precision(Pass *pass)
{
	const Regression *regression = pass->regression;

	for (size_t slot = 0; slot < regression->frame->layout->labels.count; slot++)
	{
		const DesignVariable *factor = main_factor(regression->designs[1], slot);

		if (!factor || !main_factor(regression->designs[0], slot))
			continue;

		size_t count = factor->levels.count;
		RangeScan scan = {pass, factor, NEW_ARRAY(double, count), NEW_ZEROS(double, count)};

		for (size_t level = 0; level < count; level++)
			scan.lows[level] = 1;
		frame_scan(regression->frame, measure_ranges, &scan);
		shards_least(shards_of(pass), scan.lows, count);
		shards_greatest(shards_of(pass), scan.highs, count);
		shards_merge(shards_of(pass), "ranges");
		for (size_t level = 0; level < count; level++)
			if (scan.lows[level] == scan.highs[level])
				reject_unbounded_precision(formatted("precision term %s level %s",
													 quoted(factor->variable.column),
													 quoted(factor->levels.names[level])));
	}
}
