/*
 * posterior.c
 *		Rows of the posterior table, and the report of a fit that did not converge.
 */
#include "bayes/posterior.h"

static const Column posterior_columns[] = {
	{"part", COLUMN_TEXT},        {"component", COLUMN_INTEGER}, {"term", COLUMN_TEXT},
	{"level", COLUMN_TEXT},       {"mean", COLUMN_NUMBER},       {"sd", COLUMN_NUMBER},
	{"low", COLUMN_NUMBER},       {"high", COLUMN_NUMBER},       {"rhat", COLUMN_NUMBER},
	{"ess", COLUMN_NUMBER},       {"converged", COLUMN_BOOLEAN}, {"ess_tail", COLUMN_NUMBER},
	{"prior_low", COLUMN_NUMBER}, {"prior_high", COLUMN_NUMBER},
};

Table *
posterior_new(void)
{
	return TABLE_NEW(posterior_columns);
}

void
posterior_add(Table *posterior, const PosteriorRow *row)
{
	DrawSummary summary = row->summary;
	Bounds interval = row->interval, prior = row->prior;

	TABLE_ADD(posterior, {.text = row->part},
			  {.integer = row->component > 0 ? row->component : NO_INTEGER}, {.text = row->term},
			  {.text = row->level}, {.number = summary.mean}, {.number = summary.sd},
			  {.number = interval.low}, {.number = interval.high}, {.number = summary.rhat},
			  {.number = summary.ess}, {.integer = row->converged}, {.number = summary.ess_tail},
			  {.number = prior.low}, {.number = prior.high});
}

const char *
describe_term(Text term, Text level)
{
	return level.bytes ? formatted("%s level %s", quoted(term), quoted(level)) : quoted(term);
}

void
report_unconverged(bool returns_model, bool allow_unconverged, const char *detail, const char *hint)
{
	const char *message = "the sampler did not converge";

	if (returns_model && !allow_unconverged)
		FAIL(PROBLEM_PAST_LIMIT, message, detail,
			 formatted("%s To keep the model anyway, set the option \"allow_unconverged\".", hint));
	WARN(message, detail, hint);
}
