/*
 * centring.c
 *		Chooses centres and shifts, and undoes them.
 *
 * A set of a term's variables is a mask, with a bit for each position.
 */
#include "design/centring.h"

/* A number is shifted within a product if it lies this many times its range from zero. */
#define FAR_FROM_ZERO 10

#define NO_ANCHOR SIZE_MAX

static unsigned
numbers_in(const Design *design, Term term)
{
	unsigned mask = 0;

	for (size_t i = 0; i < term.count; i++)
		mask |= (unsigned) !is_factor(design->variables[term.variables[i]].variable) << i;
	return mask;
}

/* The first column of an earlier term that is this one without some numbers, coded alike. */
static size_t
find_anchor(const Design *design, const DesignTerm *term, unsigned without)
{
	Term rest = {0};
	uint8_t first_levels[MOST_TERM_VARIABLES] = {0};

	host_check_interrupts();
	for (size_t i = 0; i < term->term.count; i++)
		if (!(without >> i & 1))
		{
			first_levels[rest.count] = term->first_levels[i];
			rest.variables[rest.count++] = term->term.variables[i];
		}
	for (const DesignTerm *earlier = design->terms; earlier < term; earlier++)
		if (memcmp(&earlier->term, &rest, sizeof rest) == 0 &&
			memcmp(earlier->first_levels, first_levels, sizeof first_levels) == 0)
			return earlier->first;
	return NO_ANCHOR;
}

static bool
add_anchor(const Design *design, DesignTerm *term, unsigned without, double factor)
{
	TermAnchor anchor = {find_anchor(design, term, without), factor};

	term->anchors[term->anchor_count++] = anchor;
	return anchor.first != NO_ANCHOR && isfinite(factor);
}

/* Multiplying out the shifted numbers gives an anchor for each subset of them. */
bool
term_find_anchors(const Design *design, DesignTerm *term)
{
	unsigned numbers = numbers_in(design, term->term), shifted = 0;

	for (size_t i = 0; i < term->term.count; i++)
		shifted |= (unsigned) (term->shifts[i] != 0) << i;
	term->anchor_count = 0;
	if (shifted == 0 && term->centre == 0)
		return true;
	term->anchors = NEW_ARRAY(TermAnchor, (size_t) 1 << __builtin_popcount(shifted));

	bool is_anchored = (shifted & ~numbers) == 0 &&
					   (term->centre == 0 || add_anchor(design, term, numbers, -term->centre));

	for (unsigned subset = shifted; is_anchored && subset != 0; subset = (subset - 1) & shifted)
	{
		double factor = 1;

		for (size_t i = 0; i < term->term.count; i++)
			factor *= subset >> i & 1 ? -term->shifts[i] : 1;
		is_anchored = add_anchor(design, term, subset, factor);
	}
	return is_anchored;
}

/* Sets the centre or a shift, unless an anchor is lacking. */
static bool
try_constant(const Design *design, DesignTerm *term, double *place, double value)
{
	*place = value;
	if (term_find_anchors(design, term))
		return true;
	*place = 0;
	term_find_anchors(design, term);
	return false;
}

/* Each number counts with its value nearest to zero.  A mean would follow one huge outlier. */
static void
centre_term(const Design *design, DesignTerm *term, const Frame *frame, bool may_shift)
{
	unsigned numbers = numbers_in(design, term->term);
	bool is_shifted = false;
	double centre = 1;

	for (size_t i = 0; i < term->term.count; i++)
	{
		if (!(numbers >> i & 1))
			continue;

		NumberSummary x = frame->numbers[design->variables[term->term.variables[i]].variable.slot];
		double nearest = fmin(fmax(0, x.low), x.high);

		centre *= nearest;
		if (may_shift && numbers != 1U << i && fabs(nearest) > FAR_FROM_ZERO * (x.high - x.low))
			is_shifted |= try_constant(design, term, &term->shifts[i], nearest);
	}
	if (!is_shifted)
		try_constant(design, term, &term->centre, centre);
}

void
design_centre(Design *design, const Frame *frame, Centring centring)
{
	for (DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		if (term->has_numbers &&
			(centring == CENTRED || (centring == CENTRED_ON_INTERCEPT && !term->is_sparse)))
			centre_term(design, term, frame, centring == CENTRED);
}

/* Only later terms change a coefficient, so each is still the centred one when it is used. */
void
design_uncentre(const Design *design, double *coefficients)
{
	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		for (size_t i = 0; i < term->anchor_count; i++)
			add_scaled(coefficients + term->anchors[i].first, term->anchors[i].factor,
					   coefficients + term->first, term->width);
}

void
design_uncentring_row(const Design *design, size_t column, double *weights)
{
	set_zero(weights, design->column_count);
	weights[column] = 1;
	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		for (size_t i = 0; i < term->anchor_count; i++)
			if (column - term->anchors[i].first < term->width)
				weights[term->first + column - term->anchors[i].first] += term->anchors[i].factor;
}

static bool
is_intercept(const Design *design, TermAnchor anchor)
{
	return design->has_intercept && anchor.first == 0;
}

bool
term_is_entangled(const Design *design, const DesignTerm *term)
{
	for (const DesignTerm *later = term; later < design->terms + design->term_count; later++)
		for (size_t i = 0; i < later->anchor_count; i++)
			if (!is_intercept(design, later->anchors[i]) &&
				(later == term || later->anchors[i].first == term->first))
				return true;
	return false;
}

/* Column j gains `factor` times column k.  It lies outside the diagonal block, being the later. */
static void
add_column(Symmetric products, size_t j, double factor, size_t k)
{
	double square =
		factor * (2 * symmetric_get(products, j, k) + factor * symmetric_get(products, k, k));

	for (size_t i = 0; i < products.shape.size; i++)
		symmetric_add(products, j, i, i == j ? square : factor * symmetric_get(products, k, i));
	host_check_interrupts();
}

void
design_disentangle(const Design *design, Symmetric products)
{
	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		for (size_t i = 0; i < term->anchor_count; i++)
			for (size_t j = 0; !is_intercept(design, term->anchors[i]) && j < term->width; j++)
				add_column(products, term->first + j, -term->anchors[i].factor,
						   term->anchors[i].first + j);
}
