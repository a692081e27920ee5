/*
 * equation.h
 *		One regression with time-varying coefficients, over the columns of a panel.
 *
 *		link(E y) = offset + alpha_unit + sum_j beta_j(t) x_j,   beta_j(t) = B(t)' theta_j
 *
 * Its *curves* are all the theta_j, one after another.  The B-splines add up to 1,
 * so a constant coefficient is a curve whose entries are equal.
 *
 * Sums over rows are kept in *raw* columns: for each B-spline its product with
 * every varying regressor, and then the constant regressors.
 */
#ifndef ATTRIB_TVC_EQUATION_H
#define ATTRIB_TVC_EQUATION_H

#include "base/bytes.h"
#include "numeric/spline.h"

#define MOST_REGRESSORS 250
#define MOST_COEFFICIENTS 2000
#define MOST_KNOTS 500

/* What may stand in place of a panel's column. */
#define ALL_ONES UINT16_MAX
#define ALL_ZEROS (UINT16_MAX - 1)
#define FIRST_STAGE_RESIDUAL (UINT16_MAX - 2)

/* Models store these numbers. */
typedef enum CurveFamily
{
	CURVE_GAUSSIAN,
	CURVE_POISSON,
	CURVE_BINOMIAL,
	CURVE_QUASIPOISSON
} CurveFamily;

extern const char *const curve_family_names[];

typedef struct Regressor
{
	uint16_t column;
	uint16_t place; /* in a row that has the varying regressors first */
	bool varies;
	bool is_flag; /* the intercept, or a level of a factor */

	/* It enters as x - centre * its parent, an earlier flag; see centres.h. */
	uint16_t parent;
	double centre;
} Regressor;

typedef struct Equation
{
	Spline spline;
	size_t penalty_order;
	CurveFamily family;
	bool has_unit_effects;
	bool has_chosen_centres;
	bool weighs_scale;  /* see least_scale_of() */
	double until;       /* later rows are held out */
	double shift;       /* taken from y against cancellation; regressor 0 must then be ALL_ONES */
	double least_scale; /* of a scale that is estimated */
	uint16_t response;
	uint16_t offset;
	uint16_t trials;
	uint16_t skip; /* rows where this is not 0 are left out */
	size_t count;
	size_t varying_count;
	Regressor regressors[2 * MOST_REGRESSORS]; /* two equations can be joined */
} Equation;

/* Gaussian, without regressors, offset or held-out rows. */
extern Equation *equation_create(size_t response);
extern Equation *equation_copy(const Equation *equation);
extern void equation_add(Equation *equation, size_t column, bool varies);
extern void equation_set(Equation *equation, size_t regressor, size_t column, bool varies);

/* Copies: in which nothing varies, nothing is centred, or another's regressors follow. */
extern Equation *equation_held_constant(const Equation *equation);
extern Equation *equation_uncentred(const Equation *equation);
extern Equation *equation_joined(const Equation *equation, const Equation *other);

/* What a pass needs of it.  Reading checks it against a panel of this width. */
extern void equation_write(Writer *out, const Equation *equation);
extern Equation *equation_read(Reader *in, size_t width);

/* Raises an error if there are too many coefficients. */
extern void equation_check_size(const Equation *equation);
extern void require_few_regressors(size_t count);

static inline bool
scale_is_known(CurveFamily family)
{
	return family == CURVE_POISSON || family == CURVE_BINOMIAL;
}

static inline size_t
first_constant_column(const Equation *equation)
{
	return spline_size(equation->spline) * equation->varying_count;
}

static inline size_t
raw_size(const Equation *equation)
{
	return first_constant_column(equation) + equation->count - equation->varying_count;
}

static inline size_t
curves_length(const Equation *equation)
{
	return equation->count * spline_size(equation->spline);
}

#endif
