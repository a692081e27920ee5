/*
 * basis.h
 *		The scale on which the mixture logit is sampled, and the way back from it.
 *
 * The sampler's coefficient j multiplies (x[column j] - centre j) * factor j.  A
 * *term* is a column of the source that was not dropped, as it is reported.
 */
#ifndef ATTRIB_MIXTURE_BASIS_H
#define ATTRIB_MIXTURE_BASIS_H

#include "mixture/mixture.h"
#include "mixture/user_source.h"
#include "model/model.h"

typedef enum PriorKind
{
	PRIOR_DEFAULT,
	PRIOR_BAYESM
} PriorKind;

typedef struct PriorOptions
{
	PriorKind prior;
	double spread;    /* multiplies the expected sds between users */
	double base_rate; /* centres the intercept; NAN for the observed rate */
} PriorOptions;

typedef struct Basis
{
	size_t width;
	const int64_t *columns; /* -1 for an added intercept */
	const double *centres;
	const double *factors;

	size_t term_count;
	const int64_t *term_columns;
	const Text *terms;
	const Text *levels;
	const double *map; /* for each term, its coefficient's weights on the sampler's */
} Basis;

/* From a sample of rows.  Drops constant columns, and refuses outliers that would set the scale. */
extern Basis basis_create(const UserSource *source, const double *rows, size_t row_count,
						  PriorOptions options, MixturePrior *prior);

/* Codes a row as in a Cohort: its offset and then `width` covariates, all times `sign`. */
extern void basis_code(const Basis *basis, double offset, const double *columns, double sign,
					   float *coded);

/* From weighted sums of the coded covariates, that of a column.  A dropped one is taken to be 1. */
extern double basis_decode_sum(const Basis *basis, size_t column, const double *sums);

/*
 * The *quantities* of a draw are the population's mean of each term, its sd of
 * each, and then a record for each component: its size, means and sds.
 */
static inline size_t
record_length(const Basis *basis)
{
	return 1 + 2 * basis->term_count;
}

static inline size_t
at_record(const Basis *basis, size_t component)
{
	return 2 * basis->term_count + component * record_length(basis);
}

static inline size_t
quantity_count(const Basis *basis, MixtureShape shape)
{
	return at_record(basis, shape.components);
}

extern void basis_describe(const Basis *basis, MixtureShape shape, const double *draw,
						   double *quantities);

extern void model_put_basis(Model *model, const Basis *basis);
extern Basis model_basis(const Model *model, size_t column_count);

#endif
