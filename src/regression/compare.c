/*
 * compare.c
 *		Sets regressions side by side, and tests those that are nested.
 */
#include "numeric/distributions.h"
#include "regression/stored.h"

/* Sums over the same rows in another order agree to this. */
#define SAME_SUM 1e-9

typedef struct Entry
{
	const Model *model; /* may be NULL */
	Stored stored;
	double n;
	double k;
	double log_likelihood;
} Entry;

/* factor(x) spans every function of x. */
static bool
spans(Variable large, Variable small)
{
	return text_equal(large.column, small.column) &&
		   (large.transform == small.transform || is_factor(large));
}

static Variable
variable_at(const Design *design, Term term, size_t i)
{
	return design->variables[term.variables[i]].variable;
}

/* It does if it has each of the other's variables, and besides them only factors. */
static bool
term_spans(const Design *large, Term outer, const Design *small, Term inner)
{
	unsigned covered = 0;

	for (size_t i = 0; i < outer.count; i++)
	{
		bool is_used = is_factor(variable_at(large, outer, i));

		for (size_t j = 0; j < inner.count; j++)
			if (spans(variable_at(large, outer, i), variable_at(small, inner, j)))
			{
				covered |= 1U << j;
				is_used = true;
			}
		if (!is_used)
			return false;
	}
	return covered == (1U << inner.count) - 1;
}

/* It is not in x:z + x:g: as in R, x:g leaves out its reference, and no term makes up for it. */
static bool
is_complete(const Design *design, const DesignTerm *term)
{
	for (size_t i = 0; i < term->term.count; i++)
	{
		Term margin = term->term;
		bool is_spanned = !term->first_levels[i];

		margin.variables[i] = margin.variables[--margin.count];
		for (const DesignTerm *earlier = design->terms; !is_spanned && earlier < term; earlier++)
			is_spanned = term_spans(design, earlier->term, design, margin);
		if (!is_spanned)
			return false;
	}
	return true;
}

static bool
has_term(const Design *large, const Design *small, const DesignTerm *term)
{
	host_check_interrupts();
	for (size_t t = 0; t < large->term_count; t++)
		if (term_spans(large, large->terms[t].term, small, term->term) &&
			(is_complete(large, &large->terms[t]) ||
			 (text_equal(large->terms[t].name, term->name) &&
			  large->terms[t].width == term->width)))
			return true;
	return false;
}

/* Whether each offset of `a` is one of `b`, or a term of the larger design. */
static bool
offsets_agree(const Design *a, const Design *b, const Design *large)
{
	for (size_t i = 0; i < a->offset_count; i++)
	{
		bool agrees = has_term(large, a, &(DesignTerm){.term = {1, {(uint16_t) a->offsets[i]}}});

		for (size_t j = 0; j < b->offset_count; j++)
			agrees |=
				spans(b->variables[b->offsets[j]].variable, a->variables[a->offsets[i]].variable);
		if (!agrees)
			return false;
	}
	return true;
}

static bool
differ(double a, double b, double scale)
{
	return fabs(a - b) > SAME_SUM * (fabs(a) + fabs(b) + scale);
}

static bool
is_nested(const Entry *small, const Entry *large)
{
	/* A larger model that fits worse has other values under the same names. */
	if (large->log_likelihood < small->log_likelihood &&
		differ(large->log_likelihood, small->log_likelihood, small->n))
		return false;
	if (small->k >= large->k || small->stored.family != large->stored.family ||
		is_penalised(&small->stored) || is_penalised(&large->stored))
		return false;
	for (PartName name = PART_MEAN; name < PARTS; name++)
	{
		const Design *inner = small->stored.parts[name].design;
		const Design *outer = large->stored.parts[name].design;

		if (!inner != !outer)
			return false;
		if (!inner)
			continue;
		for (size_t t = 0; t < inner->term_count; t++)
			if (!has_term(outer, inner, &inner->terms[t]))
				return false;
		if (!offsets_agree(inner, outer, outer) || !offsets_agree(outer, inner, outer))
			return false;
	}
	return true;
}

static void
require_comparable(const Entry *entries, size_t first, size_t other)
{
	const Stored *a = &entries[first].stored, *b = &entries[other].stored;
	Text responses[] = {variable_name(a->heading.response), variable_name(b->heading.response)};
	const char *detail = NULL;
	const char *hint = "Fit both on the same rows: leave out those with a NULL in either formula.";

	if (differ(entries[first].n, entries[other].n, 0))
		detail = formatted("They were fitted to %.15g and %.15g observations.", entries[first].n,
						   entries[other].n);
	else if (!text_equal(responses[0], responses[1]))
	{
		detail =
			formatted("Their responses are %s and %s.", quoted(responses[0]), quoted(responses[1]));
		hint = "Fit both to the same response.";
	}
	else if (differ(a->heading.response_sum, b->heading.response_sum, 1))
		detail = "Their responses have different values.";
	else if (a->family->is_binary != b->family->is_binary ||
			 (a->heading.boundary == BOUNDARY_SQUEEZE) !=
				 (b->heading.boundary == BOUNDARY_SQUEEZE) ||
			 (a->family != b->family && (a->parts[PART_ZERO].design || a->parts[PART_ONE].design ||
										 b->parts[PART_ZERO].design || b->parts[PART_ONE].design)))
	{
		detail = "Their likelihoods are not on the same scale.";
		hint = "Use the same aggregate and the same \"boundary\" for both.";
	}
	if (detail)
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("models %zu and %zu cannot be compared", first + 1, other + 1), detail,
			 hint);
}

/* The latest earlier model that is nested either way, or NULL. */
static const Entry *
find_partner(const Entry *entries, const Entry *entry)
{
	for (const Entry *other = entry; other-- > entries;)
		if (other->model && (is_nested(other, entry) || is_nested(entry, other)))
			return other;
	return NULL;
}

Table *
compare_models(const Model *const *models, size_t count)
{
	static const Column columns[] = {{"model", COLUMN_INTEGER},  {"kind", COLUMN_TEXT},
									 {"formula", COLUMN_TEXT},   {"n", COLUMN_NUMBER},
									 {"k", COLUMN_INTEGER},      {"log_likelihood", COLUMN_NUMBER},
									 {"aic", COLUMN_NUMBER},     {"bic", COLUMN_NUMBER},
									 {"versus", COLUMN_INTEGER}, {"lr_statistic", COLUMN_NUMBER},
									 {"lr_df", COLUMN_INTEGER},  {"lr_p", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	Entry *entries = NEW_ZEROS(Entry, count);
	size_t first = count;

	for (size_t i = 0; i < count; i++)
	{
		if (!models[i])
			continue;

		Stored stored = stored_regression(models[i], "compare");
		const Table *metrics = stored.metrics;
		Entry *entry = &entries[i];

		*entry = (Entry){models[i], stored, metrics_get(metrics, "n"), metrics_get(metrics, "k"),
						 metrics_get(metrics, "log_likelihood")};
		first = LESSER(first, i);
		require_comparable(entries, first, i);

		const Entry *partner = find_partner(entries, entry);
		double df = partner ? entry->k - partner->k : NAN;
		double gain = partner ? 2 * (entry->log_likelihood - partner->log_likelihood) : NAN;
		double statistic = df > 0 ? gain : -gain;

		TABLE_ADD(table, {.integer = (int64_t) i + 1},
				  {.text = text_of(model_kind(models[i])->name)}, {.text = stored.heading.formula},
				  {.number = entry->n}, {.integer = (int64_t) entry->k},
				  {.number = entry->log_likelihood}, {.number = metrics_get(metrics, "aic")},
				  {.number = metrics_get(metrics, "bic")},
				  {.integer = partner ? partner - entries + 1 : NO_INTEGER}, {.number = statistic},
				  {.integer = partner ? (int64_t) fabs(df) : NO_INTEGER},
				  {.number = chi_square_tail(statistic, fabs(df))});
	}
	return table;
}
