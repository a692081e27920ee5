/*
 * ad_terms.c
 *		The terms of the ad-response model.
 */
#include "tvc/ad_terms.h"

#include "tvc/equation.h"

/* The most terms beside the controls and instruments, with the first stage's residual. */
#define MOST_OWN_TERMS 16

static const char *const flag_names[WORD_LISTS] = {"retailer", "brand", "holiday"};

size_t
ad_input_count(const AdColumns *columns)
{
	return AD_INPUTS + columns->controls.count + columns->instruments.count;
}

Text
ad_input_column(const AdColumns *columns, size_t input)
{
	if (input < AD_INPUTS)
		return columns->inputs[input];
	input -= AD_INPUTS;
	return input < columns->controls.count
			   ? columns->controls.items[input]
			   : columns->instruments.items[input - columns->controls.count];
}

static bool
continues_factor(const AdColumns *columns, size_t input)
{
	return input < ad_input_count(columns) && input != AD_INPUTS + columns->controls.count &&
		   ad_input_level(columns, input).bytes && ad_input_level(columns, input - 1).bytes &&
		   text_equal(ad_input_column(columns, input), ad_input_column(columns, input - 1));
}

bool
ad_input_is_reference(const AdColumns *columns, size_t input)
{
	return ad_input_level(columns, input).bytes && !continues_factor(columns, input);
}

bool
ad_code_level(const AdColumns *columns, size_t reference, Text level, double *inputs)
{
	bool is_known = false;

	for (size_t input = reference; input == reference || continues_factor(columns, input); input++)
	{
		inputs[input] = text_equal(level, ad_input_level(columns, input));
		is_known |= inputs[input] > 0;
	}
	return is_known;
}

static void
require_option(bool holds, const char *option, const char *needed, const char *hint)
{
	if (!holds)
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("option \"%s\" needs the option \"%s\"", option, needed), .hint = hint);
}

void
check_ad_columns(const AdColumns *columns)
{
	const char *rate = "The click-through rate is clicks over impressions. Name both columns.";
	bool has_clicks = columns->inputs[AD_CLICKS].bytes != NULL;
	bool has_impressions = columns->inputs[AD_IMPRESSIONS].bytes != NULL;

	require_option(!has_clicks || has_impressions, "clicks", "impressions", rate);
	require_option(!has_impressions || has_clicks, "impressions", "clicks", rate);
	require_option(!columns->inputs[AD_DEMAND].bytes || (columns->paper && has_clicks), "demand",
				   columns->paper ? "clicks" : "paper",
				   "Only the paper's first stage uses it. Otherwise, list it in \"instruments\".");
	for (size_t list = 0; list < WORD_LISTS; list++)
		require_option(columns->words[list].count == 0 || columns->keyword.bytes,
					   formatted("%ss", flag_names[list]), "keyword",
					   "Name the column that holds each ad's keyword.");
	require_few_regressors(MOST_OWN_TERMS + columns->controls.count + columns->instruments.count);
}

static void
add_term(AdTerms *terms, AdTermKind kind, Text name, size_t index)
{
	terms->items[terms->count++] = (AdTerm){kind, name, index};
}

static void
add_given(AdTerms *terms, size_t first, size_t end)
{
	const AdColumns *columns = terms->columns;

	for (size_t input = first; input < end; input++)
		if (!ad_input_is_reference(columns, input))
			terms->items[terms->count++] = (AdTerm){TERM_GIVEN, ad_input_column(columns, input),
													input, ad_input_level(columns, input)};
}

static void
add_controls(AdTerms *terms)
{
	const AdColumns *columns = terms->columns;

	if (columns->inputs[AD_CLICKS].bytes)
	{
		add_term(terms, TERM_CTR, TEXT("ctr"), 0);
		if (columns->paper)
			add_term(terms, TERM_CONVERSION_RATE, TEXT("conversion_rate"), 0);
		else
			add_term(terms, TERM_NO_CLICKS, TEXT("no_clicks"), 0);
	}
	if (columns->inputs[AD_POSITION].bytes)
		add_term(terms, TERM_GIVEN, TEXT("position"), AD_POSITION);
	if (columns->keyword.bytes)
		add_term(terms, TERM_KEYWORD_LENGTH, TEXT("keyword_length"), 0);
	for (size_t list = 0; list < WORD_LISTS; list++)
		if (columns->words[list].count > 0)
			add_term(terms, TERM_KEYWORD_FLAG, text_of(flag_names[list]), list);
	add_given(terms, AD_INPUTS, AD_INPUTS + columns->controls.count);
}

static void
add_instruments(AdTerms *terms)
{
	const AdColumns *columns = terms->columns;

	add_given(terms, AD_INPUTS + columns->controls.count, ad_input_count(columns));
	if (columns->paper && columns->instruments.count == 0 && columns->inputs[AD_CLICKS].bytes)
	{
		add_term(terms, TERM_LOGARITHM, TEXT("demand"),
				 columns->inputs[AD_DEMAND].bytes ? AD_DEMAND : AD_IMPRESSIONS);
		add_term(terms, TERM_CPC, TEXT("cpc"), 0);
		add_term(terms, TERM_CTR, TEXT("ctr"), 0);
	}
}

AdTerms
ad_terms(const AdColumns *columns)
{
	check_ad_columns(columns);

	AdTerms terms = {columns, NEW_ARRAY(AdTerm, MOST_OWN_TERMS + ad_input_count(columns))};

	add_term(&terms, TERM_INTERCEPT, TEXT("(Intercept)"), 0);
	add_term(&terms, TERM_LAG, TEXT("carryover"), 0);
	add_term(&terms, TERM_COST, TEXT("elasticity"), 0);
	add_term(&terms, TERM_NO_SPEND, TEXT("no_spend"), 0);
	add_controls(&terms);

	size_t count = terms.count;

	add_instruments(&terms);
	terms.instrument_count = terms.count - count;
	terms.count = count;
	return terms;
}

static inline double
log_ratio(double above, double below)
{
	return above > 0 && below > 0 ? log(above / below) : NAN;
}

double
ad_term_value(const AdTerms *terms, size_t term, const AdDay *day)
{
	const double *in = day->inputs;
	size_t index = terms->items[term].index;

	switch (terms->items[term].kind)
	{
		case TERM_INTERCEPT:
			return 1;
		case TERM_LAG:
			return ad_response(terms->columns, day->previous_sales);
		case TERM_COST:
			return log_ratio(in[AD_COST], 1);
		case TERM_NO_SPEND:
			return !(in[AD_COST] > 0);
		case TERM_CTR:
			return log_ratio(in[AD_CLICKS], in[AD_IMPRESSIONS]);
		case TERM_NO_CLICKS:
			return !(in[AD_CLICKS] > 0 && in[AD_IMPRESSIONS] > 0);
		case TERM_CONVERSION_RATE:
			return log_ratio(in[AD_SALES], in[AD_CLICKS]);
		case TERM_KEYWORD_LENGTH:
			return day->keyword.length;
		case TERM_KEYWORD_FLAG:
			return day->keyword.has[index];
		case TERM_GIVEN:
			return in[index];
		case TERM_LOGARITHM:
			return log_ratio(in[index], 1);
		case TERM_CPC:
			return log_ratio(in[AD_COST], in[AD_CLICKS]);
	}
	return NAN;
}

void
put_ad_columns(Model *model, const AdColumns *columns)
{
	Model *section = model_section(model, "columns");

	model_put_text(section, "ad", columns->ad);
	model_put_texts(section, "keyword", &columns->keyword, 1);
	model_put_texts(section, "inputs", columns->inputs, AD_DEMAND);
	model_put_texts(section, "controls", columns->controls.items, columns->controls.count);
	model_put_texts(section, "levels", columns->levels, columns->controls.count);
	for (size_t list = 0; list < WORD_LISTS; list++)
		model_put_texts(section, flag_names[list], columns->words[list].items,
						columns->words[list].count);
	model_put_integer(section, "paper", columns->paper);
}

AdColumns *
model_ad_columns(const Model *model)
{
	const Model *section = model_section(model, "columns");
	AdColumns *columns = NEW(AdColumns);

	columns->ad = model_text(section, "ad");
	columns->keyword = model_texts(section, "keyword", 1).items[0];
	memcpy(columns->inputs, model_texts(section, "inputs", AD_DEMAND).items,
		   AD_DEMAND * sizeof(Text));
	for (size_t input = 0; input <= AD_SALES; input++)
		model_require(columns->inputs[input].bytes != NULL, "inputs");
	columns->controls = model_names(section, "controls", ANY_COUNT);
	columns->levels = model_texts(section, "levels", columns->controls.count).items;
	for (size_t list = 0; list < WORD_LISTS; list++)
		columns->words[list] = model_names(section, flag_names[list], ANY_COUNT);
	columns->paper = model_integer(section, "paper", 0, 1);
	return columns;
}
