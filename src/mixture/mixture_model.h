/*
 * mixture_model.h
 *		A fitted mixture in a model, and the readers that both of its kinds share.
 */
#ifndef ATTRIB_MIXTURE_MIXTURE_MODEL_H
#define ATTRIB_MIXTURE_MIXTURE_MODEL_H

#include "bayes/diagnostics.h"
#include "mixture/basis.h"
#include "numeric/blas.h"

#define PRIOR_DRAWS 1000

/* Above this, the chains do not agree on what a segment is. */
#define WORST_SEGMENT_RHAT 1.05

typedef struct Mixture
{
	Basis basis;
	MixtureDraws draws;
	const int64_t *origins;         /* the chain of each draw */
	const DrawSummary *summaries;   /* of each quantity, before thinning */
	const double *prior_quantities; /* of PRIOR_DRAWS draws */
	bool converged;
	Text user_column;
	UserKind user_kind;
	Text prior_name;
} Mixture;

extern void model_put_mixture(Model *model, const Mixture *mixture, size_t column_count);

/* Checks what it reads.  The source's columns are `column_count`, unless that is ANY_COUNT. */
extern Mixture mixture_open(const Model *model, size_t column_count);
extern void mixture_check(const Model *model, size_t column_count);

/* A row for each draw. */
extern Matrix mixture_quantities(const Mixture *mixture);

extern Table *read_mixture_posterior(const Model *model, const ReaderArguments *arguments);
extern Table *read_mixture_draws(const Model *model, const ReaderArguments *arguments);
extern Table *read_mixture_segments(const Model *model, const ReaderArguments *arguments);
extern Table *read_mixture_comparison(const Model *model, const ReaderArguments *arguments);
extern Table *read_mixture_metrics(const Model *model, const ReaderArguments *arguments);

/* clang-format off */
#define MIXTURE_READERS \
	{"posterior", read_mixture_posterior}, \
	{"draws", read_mixture_draws}, \
	{"segments", read_mixture_segments}, \
	{"mixture_components", read_mixture_comparison}, \
	{"metrics", read_mixture_metrics}
/* clang-format on */

/* All but the first line of a summary. */
extern void summarize_mixture(const Model *model, Writer *out);

#endif
