/*
 * ad_terms.h
 *		The terms of the ad-response model, and their values on one ad's day.
 *
 *		ln(1 + sales) = alpha_ad + beta_0(t) + gamma(t) ln(1 + yesterday's sales)
 *						+ beta(t) ln cost + kappa(t) no_spend + sum_k tau_k(t) control_k
 *
 * The paper's literal model takes plain logarithms, and has the conversion rate too.
 */
#ifndef ATTRIB_TVC_AD_TERMS_H
#define ATTRIB_TVC_AD_TERMS_H

#include "design/frame.h"
#include "model/model.h"
#include "tvc/keywords.h"

/* An ad-day's numbers.  The controls follow these, and then the instruments. */
typedef enum AdInput
{
	AD_DAY,
	AD_COST,
	AD_SALES,
	AD_CLICKS,
	AD_IMPRESSIONS,
	AD_POSITION,
	AD_DEMAND,
	AD_INPUTS
} AdInput;

/*
 * The user's columns; NO_TEXT for one that is not given.  A factor among the controls or
 * instruments is listed once for each level.  The first is its reference, which has no term.
 */
typedef struct AdColumns
{
	Text ad;
	Text keyword;
	Text inputs[AD_INPUTS];
	TextList controls;
	TextList instruments;
	const Text *levels; /* of those two lists; NO_TEXT for a number */
	TextList words[WORD_LISTS];
	bool paper;
} AdColumns;

/* The first four are always there, at these places. */
typedef enum AdTermKind
{
	TERM_INTERCEPT,
	TERM_LAG,
	TERM_COST,
	TERM_NO_SPEND,
	TERM_CTR,
	TERM_NO_CLICKS,
	TERM_CONVERSION_RATE,
	TERM_KEYWORD_LENGTH,
	TERM_KEYWORD_FLAG,
	TERM_GIVEN,
	TERM_LOGARITHM,
	TERM_CPC
} AdTermKind;

typedef struct AdTerm
{
	AdTermKind kind;
	Text name;
	size_t index; /* of its input or list of words */
	Text level;
} AdTerm;

typedef struct AdTerms
{
	const AdColumns *columns;
	AdTerm *items;
	size_t count;            /* of the model's terms */
	size_t instrument_count; /* these follow */
} AdTerms;

typedef struct AdDay
{
	double *inputs;
	double previous_sales;
	Keyword keyword;
} AdDay;

extern size_t ad_input_count(const AdColumns *columns);
extern Text ad_input_column(const AdColumns *columns, size_t input);

static inline Text
ad_input_level(const AdColumns *columns, size_t input)
{
	return input < AD_INPUTS ? NO_TEXT : columns->levels[input - AD_INPUTS];
}

extern bool ad_input_is_reference(const AdColumns *columns, size_t input);

/* Sets the flags of the factor that has this reference.  False if it has no such level. */
extern bool ad_code_level(const AdColumns *columns, size_t reference, Text level, double *inputs);

/* These raise an error if the columns do not go together. */
extern void check_ad_columns(const AdColumns *columns);
extern AdTerms ad_terms(const AdColumns *columns);

/* The response's value for some sales. */
static inline double
ad_response(const AdColumns *columns, double sales)
{
	return columns->paper ? log(sales) : sales > 0 ? log1p(sales) : 0;
}

/* Before centring; NAN for the logarithm of 0, which then counts as the centre. */
extern double ad_term_value(const AdTerms *terms, size_t term, const AdDay *day);

/* A model keeps what it needs to read new rows, and so no instruments. */
extern void put_ad_columns(Model *model, const AdColumns *columns);
extern AdColumns *model_ad_columns(const Model *model);

#endif
