/*
 * propensity_formulas.c
 *		Checks the two formulas against each other, and takes the treatment out of the second.
 */
#include "regression/propensity_formulas.h"

static bool
term_uses(const FormulaPart *part, Term term, Text column)
{
	for (size_t i = 0; i < term.count; i++)
		if (text_equal(part->variables[term.variables[i]].column, column))
			return true;
	return false;
}

static bool
part_uses(const FormulaPart *part, Text column)
{
	for (size_t i = 0; i < part->terms.count; i++)
		if (term_uses(part, part->terms.items[i], column))
			return true;
	return false;
}

bool
formulas_use(const CausalFormulas *formulas, Text column)
{
	return text_equal(formulas->treatment.column, column) ||
		   text_equal(formulas->outcome.column, column) ||
		   part_uses(&formulas->selection, column) || part_uses(&formulas->adjustment, column);
}

static bool
term_has_variable(const FormulaPart *part, Term term, Variable variable)
{
	for (size_t i = 0; i < term.count; i++)
	{
		Variable known = part->variables[term.variables[i]];

		if (known.transform == variable.transform && text_equal(known.column, variable.column))
			return true;
	}
	return false;
}

static bool
term_has_column(const FormulaPart *part, Term term, Variable variable)
{
	return term_uses(part, term, variable.column);
}

static bool
part_has(const FormulaPart *part, const FormulaPart *other, Term term,
		 bool (*matches)(const FormulaPart *, Term, Variable))
{
	host_check_interrupts();
	for (const Term *known = part->terms.items; known < part->terms.items + part->terms.count;
		 known++)
	{
		bool is_same = known->count == term.count;

		for (size_t i = 0; is_same && i < term.count; i++)
			is_same = matches(part, *known, other->variables[term.variables[i]]);
		if (is_same)
			return true;
	}
	return false;
}

bool
part_has_columns(const FormulaPart *part, const FormulaPart *other, Term term)
{
	return part_has(part, other, term, term_has_column);
}

/* Keeps the terms by their order, which decides how factors are coded. */
static void
add_term(FormulaPart *part, Term term)
{
	TermList *terms = &part->terms;
	size_t at = terms->count;

	if (part_has(part, part, term, term_has_variable))
		return;
	RESERVE(terms->items, terms->capacity, terms->count + 1);
	for (; at > 0 && terms->items[at - 1].count > term.count; at--)
		terms->items[at] = terms->items[at - 1];
	terms->items[at] = term;
	terms->count++;
}

static FormulaPart
intercept_alone(const Formula *formula)
{
	return (FormulaPart){formula->variables, {NEW_ZEROS(Term, 1), 1, 1}};
}

static void
split_outcome(const Formula *formula, CausalFormulas *formulas)
{
	TermList terms = formula->parts[0].terms;

	formulas->covariates = intercept_alone(formula);
	formulas->modifiers = intercept_alone(formula);
	formulas->adjustment = intercept_alone(formula);
	for (const Term *term = terms.items; term < terms.items + terms.count; term++)
	{
		Term rest = {0};

		for (size_t i = 0; i < term->count; i++)
			if (!text_equal(formula->variables[term->variables[i]].column,
							formulas->treatment.column))
				rest.variables[rest.count++] = term->variables[i];
		add_term(rest.count < term->count ? &formulas->modifiers : &formulas->covariates, rest);
		add_term(&formulas->adjustment, rest);
	}
}

static Formula *
add_plain_formula(Layout *layout, Text text)
{
	Formula *formula = layout_add_formula(layout, text, 1);
	const FormulaPart *part = &formula->parts[0];

	if (part->offsets.count > 0 || part->terms.items[0].count > 0)
		FAIL(PROBLEM_UNSUPPORTED,
			 formatted("formula %s must have an intercept and no offset", quoted(formula->text)),
			 .hint = "Leave out \"- 1\", and write an offset as an ordinary term.");
	return formula;
}

static Text
take_response(Layout *layout, Text text)
{
	Text column = formula_parse(text, 1, layout->input, layout->taken)->variables[0].column;

	layout->taken[input_find(layout->input, column)] = true;
	return column;
}

CausalFormulas
layout_add_causal_formulas(Layout *layout, Text treatment, Text outcome)
{
	Text treatment_column = take_response(layout, treatment);
	Text outcome_column = take_response(layout, outcome);
	const Formula *first = add_plain_formula(layout, treatment);
	const Formula *second = add_plain_formula(layout, outcome);
	CausalFormulas formulas = {first->text, second->text, first->variables[0], second->variables[0],
							   first->parts[0]};

	if (text_equal(treatment_column, outcome_column) ||
		part_uses(&formulas.selection, outcome_column))
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("outcome %s must not be in the treatment's formula", quoted(outcome_column)),
			 .hint = "Explain the treatment only by what was known before it.");
	split_outcome(second, &formulas);
	return formulas;
}

bool
is_zero_or_one(NumberSummary numbers)
{
	return numbers.is_whole && numbers.low >= 0 && numbers.high <= 1;
}

static const char *
describe_dropped(const Frame *frame)
{
	return frame->dropped_rows == 0 ? ""
									: formatted(" Rows left out for a NULL: %llu.",
												(unsigned long long) frame->dropped_rows);
}

void
require_both_arms(const Frame *frame, Variable treatment)
{
	NumberSummary d = frame->numbers[treatment.slot];
	const char *name = quoted(variable_name(treatment));

	if (!is_zero_or_one(d))
		FAIL(PROBLEM_OUT_OF_RANGE, formatted("treatment %s must be boolean, or 0 or 1", name),
			 formatted("Its values run from %g to %g.", d.low, d.high),
			 "Compare it with a value in the query, to tell the treated from the untreated.");
	if (d.low == d.high)
		FAIL(PROBLEM_BAD_DATA, formatted("there is no %s row", d.low ? "untreated" : "treated"),
			 formatted("Treatment %s is %g on every row that is used.%s", name, d.low,
					   describe_dropped(frame)),
			 "An effect needs both. Check the filters, and whether NULL stands for 0.");
}

void
require_varying_outcome(const Frame *frame, Variable outcome)
{
	NumberSummary y = frame->numbers[outcome.slot];

	if (y.low == y.high)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("outcome %s is always %g", quoted(variable_name(outcome)), y.low),
			 formatted("An effect needs rows with other values too.%s", describe_dropped(frame)),
			 "Check the filters. Where NULL stands for 0, use coalesce() in the query.");
}
