/*
 * curves.h
 *		Fitted curves as a model keeps them, and the readers that both kinds share.
 *
 * Curves are kept as B-spline coefficients.  Only neighbouring ones meet in a
 * value, so of their covariance only a band is kept.
 */
#ifndef ATTRIB_TVC_CURVES_H
#define ATTRIB_TVC_CURVES_H

#include "store/dictionary.h"
#include "tvc/plan.h"

#define BAND_WIDTH (2 * MOST_DEGREE + 1)

/* What a prediction needs. */
typedef struct Surface
{
	Spline spline;
	size_t count;
	const double *curves;
	const int64_t *shapes;
	const double *effects; /* by unit; NAN for one without fitted rows */
	double mean_effect;
} Surface;

typedef struct Curves
{
	Surface surface;
	size_t penalty_order;
	InputType time_type;
	NumberList times;
	TextList units;
	const Text *terms;
	const Text *levels;
	const double *bands;  /* of each curve with itself */
	const double *drifts; /* sigma^2 / lambda: the variance of a difference */
} Curves;

/* Writing.  `effects` may be NULL if there are no units. */
extern void put_surface(Model *section, const Estimate *estimate, const UnitEffects *effects,
						size_t units);
extern void put_curves(Model *model, const CurvePlan *plan, const Estimate *estimate,
					   const Uncertainty *uncertainty, const Timeline *timeline, TextList units,
					   const UnitEffects *effects);

/* Keeps the band of every curve with one of them. */
extern void put_cross_bands(Model *model, const char *name, const Estimate *estimate,
							const Uncertainty *uncertainty, size_t regressor);

/* Keeps each coefficient's mean over the rows, with its error, for coefficients_table(). */
extern void put_coefficients(Model *model, const char *name, const CurvePlan *plan,
							 const Estimate *estimate, const Uncertainty *uncertainty);

/* Reading; these check what they read. */
extern Surface model_surface(const Model *section, size_t units);
extern Curves model_curves(const Model *model);
extern const double *model_bands(const Model *model, const char *name, const Surface *surface);

static inline double
curve_value(const Surface *surface, const Basis *basis, size_t curve)
{
	return spline_value(surface->spline, basis,
						surface->curves + curve * spline_size(surface->spline));
}

/* The sum of the curves' values times `x`. */
extern double surface_value(const Surface *surface, double time, const double *x);

static inline bool
unit_is_known(const Surface *surface, uint32_t unit)
{
	return unit != NO_CODE && !isnan(surface->effects[unit]);
}

static inline double
unit_effect(const Surface *surface, uint32_t unit)
{
	return unit_is_known(surface, unit) ? surface->effects[unit] : surface->mean_effect;
}

static inline bool
is_extrapolated(const Surface *surface, double time)
{
	return time < surface->spline.low || time > surface->spline.high;
}

/* Finds a model's units by name, in any letter case if their column ignored that. */
typedef struct UnitIndex
{
	Dictionary *names;
	bool ignores_case;
} UnitIndex;

extern UnitIndex model_unit_index(const Model *model);
extern uint32_t unit_find(UnitIndex index, Text name); /* its place in the list, or NO_CODE */
extern uint32_t *units_in_order(TextList units);

extern double band_value(const Surface *surface, const double *bands, const Basis *basis,
						 size_t curve);

/* Outside the fitted range it grows as the penalty's random walk does. */
extern double curve_variance(const Curves *curves, double time, size_t curve);

static inline bool
is_calendar_type(InputType type)
{
	return type == INPUT_DATE || type == INPUT_TIMESTAMP || type == INPUT_TIMESTAMPTZ;
}

/* Fills the cells of the columns t, day and at. */
extern void time_cells(InputType type, double time, Cell *cells);
extern const char *time_for_people(InputType type, double time);

/* Raises an error unless a column holds times of the kind that were fitted. */
extern void require_time_like(InputType fitted, InputColumn column);

typedef struct CurvePoint
{
	double estimate;
	double std_error;
	double low;
	double high;
} CurvePoint;

extern CurvePoint normal_point(double estimate, double variance, double critical);

/* The rows of curves(), while they are added. */
typedef struct CurveListing
{
	const Curves *curves;
	NumberList times;
	double critical;
	Table *table;
} CurveListing;

extern CurveListing listing_create(const Curves *curves, const ReaderArguments *arguments);
extern void list_curve(const CurveListing *listing, size_t curve); /* unless it was dropped */
extern void list_point(const CurveListing *listing, Text term, Text level, double time,
					   CurvePoint point);

extern Table *coefficients_table(const Model *model, const char *name, double confidence);

extern Table *read_curve_coefficients(const Model *model, const ReaderArguments *arguments);
extern Table *read_curve_metrics(const Model *model, const ReaderArguments *arguments);
extern Table *read_curve_terms(const Model *model, const ReaderArguments *arguments);
extern Table *read_unit_effects(const Model *model, const ReaderArguments *arguments);

/* Checks all that the four readers above use. */
extern void check_curve_tables(const Model *model);
extern void summarize_curves(const Model *model, Writer *out);

extern const Column curve_term_columns[8];
extern const Column curve_mean_columns[5];

#endif
