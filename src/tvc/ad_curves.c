/*
 * ad_curves.c
 *		Long-run elasticity, half-life and the structural coefficients, as curves.
 *
 * A day keeps the part gamma of the day before, so a lasting change adds up to
 * 1 / (1 - gamma) times its first effect.  Errors come from the delta method.
 */
#include "tvc/ad_curves.h"

#include "tvc/ad_terms.h"
#include "tvc/curves.h"

typedef enum Derivation
{
	DERIVE_LONG_RUN,  /* a coefficient over 1 - gamma */
	DERIVE_PER_SPEND, /* a coefficient over beta */
	DERIVE_ADJUSTMENT,
	DERIVE_HALF_LIFE,
	DERIVE_NINE_TENTHS
} Derivation;

typedef struct Deriver
{
	CurveListing listing;
	const double *lag_bands;
	const double *cost_bands;
} Deriver;

static const CurvePoint no_point = {NAN, NAN, NAN, NAN};

/* Of a / b, given their variances and covariance. */
static CurvePoint
ratio_point(double a, double b, double var_a, double var_b, double covariance, double critical)
{
	double ratio = a / b;

	return b == 0 ? no_point
				  : normal_point(ratio,
								 (var_a - 2 * ratio * covariance + ratio * ratio * var_b) / (b * b),
								 critical);
}

static double
days_until(double left, double gamma)
{
	return gamma <= 0 ? 0 : gamma >= 1 ? NAN : log(left) / log(gamma);
}

/* The days until the part `left` remains.  They rise with gamma, whose band thus gives theirs. */
static CurvePoint
duration_point(double left, CurvePoint gamma)
{
	if (!(gamma.estimate > 0 && gamma.estimate < 1))
		return no_point;

	double days = days_until(left, gamma.estimate);

	return (CurvePoint){days, -days / (gamma.estimate * log(gamma.estimate)) * gamma.std_error,
						days_until(left, gamma.low), days_until(left, gamma.high)};
}

static CurvePoint
derived_point(const Deriver *deriver, Derivation derivation, size_t term, double time)
{
	const Curves *curves = deriver->listing.curves;
	double critical = deriver->listing.critical;
	const Surface *surface = &curves->surface;
	Basis basis = spline_at(surface->spline, time);
	double value = curve_value(surface, &basis, term);
	double variance = curve_variance(curves, time, term);
	double gamma = curve_value(surface, &basis, TERM_LAG);

	switch (derivation)
	{
		case DERIVE_LONG_RUN:
			return fabs(gamma) < 1
					   ? ratio_point(
							 value, 1 - gamma, variance, curve_variance(curves, time, TERM_LAG),
							 -band_value(surface, deriver->lag_bands, &basis, term), critical)
					   : no_point;
		case DERIVE_PER_SPEND:
			return ratio_point(value, curve_value(surface, &basis, TERM_COST), variance,
							   curve_variance(curves, time, TERM_COST),
							   band_value(surface, deriver->cost_bands, &basis, term), critical);
		case DERIVE_ADJUSTMENT:
			return normal_point(1 - value, variance, critical);
		case DERIVE_HALF_LIFE:
			return duration_point(0.5, normal_point(value, variance, critical));
		case DERIVE_NINE_TENTHS:
			return duration_point(0.1, normal_point(value, variance, critical));
	}
	return no_point;
}

static void
add_derived(const Deriver *deriver, Text name, Derivation derivation, size_t term)
{
	const CurveListing *listing = &deriver->listing;

	for (size_t i = 0; i < listing->times.count; i++)
		list_point(listing, name, listing->curves->levels[term], listing->times.items[i],
				   derived_point(deriver, derivation, term, listing->times.items[i]));
}

/* In the paper, an ad's quality scales its spend, and the other controls act on their own. */
static void
add_structural(const Deriver *deriver, const AdTerms *terms)
{
	for (size_t term = TERM_NO_SPEND + 1; term < terms->count; term++)
	{
		AdTerm control = terms->items[term];
		bool is_quality = control.kind == TERM_CTR || control.kind == TERM_KEYWORD_LENGTH ||
						  control.kind == TERM_KEYWORD_FLAG;

		if (control.kind != TERM_NO_CLICKS &&
			deriver->listing.curves->surface.shapes[term] != SHAPE_DROPPED)
			add_derived(deriver,
						text_of(formatted("structural_%.*s", (int) control.name.length,
										  control.name.bytes)),
						is_quality ? DERIVE_PER_SPEND : DERIVE_LONG_RUN, term);
	}
}

/* What people came for stands first, and the intercept last. */
Table *
read_ad_curves(const Model *model, const ReaderArguments *arguments)
{
	AdTerms terms = ad_terms(model_ad_columns(model));
	Curves curves = model_curves(model);
	Deriver deriver = {listing_create(&curves, arguments),
					   model_bands(model, "lag_bands", &curves.surface),
					   model_bands(model, "cost_bands", &curves.surface)};

	model_require(terms.count <= curves.surface.count, "shapes");
	list_curve(&deriver.listing, TERM_COST);
	list_curve(&deriver.listing, TERM_LAG);
	for (size_t term = TERM_NO_SPEND; term < curves.surface.count; term++)
		list_curve(&deriver.listing, term);
	add_derived(&deriver, TEXT("long_run_elasticity"), DERIVE_LONG_RUN, TERM_COST);
	add_derived(&deriver, TEXT("adjustment_rate"), DERIVE_ADJUSTMENT, TERM_LAG);
	add_derived(&deriver, TEXT("half_life"), DERIVE_HALF_LIFE, TERM_LAG);
	add_derived(&deriver, TEXT("days_to_90_percent"), DERIVE_NINE_TENTHS, TERM_LAG);
	add_structural(&deriver, &terms);
	list_curve(&deriver.listing, TERM_INTERCEPT);
	return deriver.listing.table;
}
