/*
 * formula.c
 *		A recursive-descent parser that expands a formula into terms as it goes.
 *
 *		formula		= variable "~" sum ["|" sum]
 *		sum			= ["+" | "-"] crossing {("+" | "-") crossing}
 *		crossing	= product {"*" product}
 *		product		= atom {":" atom}
 *		atom		= "0" | "1" | "." | "(" sum ")" | "offset(" variable ")" | variable
 *		variable	= name | function "(" name ")"
 */
#include "design/formula.h"

#include <math.h>

#include "base/options.h"
#include "base/sort.h"

#define MOST_DEPTH 32
#define LONGEST_FORMULA 1000000

static const char *const transform_names[] = {"", "factor", "log", "log1p", "sqrt"};

typedef struct Parser
{
	const char *next;
	const char *end;
	int depth;
	InputRow input;
	const bool *taken;
	Formula *formula;
	size_t capacity; /* of its variables */
	FormulaPart *part;
	bool has_intercept;
	bool is_removing; /* within what follows a minus */
} Parser;

static TermList parse_sum(Parser *parser);

Text
variable_name(Variable variable)
{
	if (variable.transform == TRANSFORM_NONE || is_factor(variable))
		return variable.column;
	return text_of(formatted("%s(%.*s)", transform_names[variable.transform],
							 (int) variable.column.length, variable.column.bytes));
}

double
variable_transform(const Variable *variable, double value)
{
	Transform transform = variable->transform;
	double result = transform == TRANSFORM_LOG     ? log(value)
					: transform == TRANSFORM_LOG1P ? log1p(value)
					: transform == TRANSFORM_SQRT  ? sqrt(value)
												   : value;

	if (!isfinite(result))
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("cannot take %s of column %s", transform_names[transform],
					   quoted(variable->column)),
			 formatted("One row has the value %g.", value),
			 value == 0 ? "Use log1p for a column that has zeros." : "Leave out those rows.");
	return result;
}

static Text
rest_of(Parser *parser)
{
	Text rest = text_trim((Text){parser->next, (size_t) (parser->end - parser->next)});

	parser->next = rest.length > 0 ? rest.bytes : parser->end;
	return rest;
}

static _Noreturn void
reject_syntax(Parser *parser, const char *expected)
{
	Text rest = rest_of(parser);

	FAIL(PROBLEM_SYNTAX,
		 rest.length > 0 ? formatted("syntax error in formula at %s", quoted(rest))
						 : "syntax error at end of formula",
		 formatted("Expected %s.", expected),
		 "Write it as 'y ~ a + log(b) + g * h', with + - : * . and the functions factor, log, "
		 "log1p, sqrt and offset. Compute anything else in the query.");
}

static bool
accept(Parser *parser, char symbol)
{
	if (rest_of(parser).length == 0 || *parser->next != symbol)
		return false;
	parser->next++;
	return true;
}

static void
expect(Parser *parser, char symbol)
{
	if (!accept(parser, symbol))
		reject_syntax(parser, formatted("\"%c\"", symbol));
}

static bool
is_name_character(char c, bool is_first)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (uint8_t) c >= 0x80 ||
		   (!is_first && ((c >= '0' && c <= '9') || c == '$'));
}

static Text
parse_name(Parser *parser)
{
	Text rest = rest_of(parser);
	const char *at = parser->next;

	/* A doubled quote reads as one quoted piece after another. */
	while (at < parser->end && *at == '"')
	{
		at = memchr(at + 1, '"', (size_t) (parser->end - at - 1));
		if (!at)
			reject_syntax(parser, "a closing double quote");
		at++;
	}
	if (at == parser->next)
		while (at < parser->end && is_name_character(*at, at == parser->next))
			at++;
	if (at == parser->next)
		reject_syntax(parser, "the name of a column");
	parser->next = at;
	return name_as_in_sql(text_trim((Text){rest.bytes, (size_t) (at - rest.bytes)}));
}

/* Accepts the name of a function, with its opening parenthesis. */
static bool
accept_call(Parser *parser, const char *function)
{
	const char *start = parser->next;

	if (text_equal(parse_name(parser), text_of(function)) && accept(parser, '('))
		return true;
	parser->next = start;
	return false;
}

static Variable
resolve(Parser *parser, Text name, Transform transform, bool may_be_factor)
{
	InputColumn column = parser->input.columns[input_find(parser->input, name)];
	bool is_factor_by_type = may_be_factor && transform == TRANSFORM_NONE &&
							 (column.type == INPUT_TEXT || column.type == INPUT_BOOLEAN);

	return (Variable){column.name, is_factor_by_type ? TRANSFORM_FACTOR : transform,
					  .ignores_case = column.ignores_case, is_factor_by_type};
}

static Variable
parse_variable(Parser *parser, bool may_be_factor)
{
	for (Transform transform = may_be_factor ? TRANSFORM_FACTOR : TRANSFORM_LOG;
		 transform <= TRANSFORM_SQRT; transform++)
		if (accept_call(parser, transform_names[transform]))
		{
			Text name = parse_name(parser);

			expect(parser, ')');
			return resolve(parser, name, transform, may_be_factor);
		}

	const char *start = parser->next;
	Text name = parse_name(parser);

	if (accept(parser, '(') || accept(parser, '.'))
	{
		parser->next = start;
		reject_syntax(parser, "the bare name of a column, or a function that is known here");
	}
	return resolve(parser, name, TRANSFORM_NONE, may_be_factor);
}

static Term
term_of(Parser *parser, Variable variable)
{
	Formula *formula = parser->formula;
	size_t i = 0;

	while (i < formula->variable_count &&
		   !(formula->variables[i].transform == variable.transform &&
			 text_equal(formula->variables[i].column, variable.column)))
		i++;
	if (i == formula->variable_count)
	{
		RESERVE(formula->variables, parser->capacity, i + 1);
		formula->variables[formula->variable_count++] = variable;
	}
	return (Term){1, {(uint16_t) i}};
}

static void
add_other_columns(Parser *parser, TermList *list)
{
	for (size_t i = 0; i < parser->input.count; i++)
	{
		Text name = parser->input.columns[i].name;

		if (!(parser->taken && parser->taken[i]) &&
			!text_equal(name, parser->formula->variables[0].column))
			terms_add(list, term_of(parser, resolve(parser, name, TRANSFORM_NONE, true)));
	}
}

static TermList
parse_atom(Parser *parser)
{
	TermList list = terms_create();

	if (accept(parser, '('))
	{
		if (++parser->depth > MOST_DEPTH)
			reject_large_formula(formatted("Its parentheses are more than %d deep.", MOST_DEPTH));
		list = parse_sum(parser);
		expect(parser, ')');
		parser->depth--;
	}
	else if (accept(parser, '.'))
		add_other_columns(parser, &list);
	else
		terms_add(&list, term_of(parser, parse_variable(parser, true)));
	return list;
}

static TermList
parse_product(Parser *parser)
{
	TermList list = parse_atom(parser);

	while (accept(parser, ':'))
	{
		TermList left = list;

		list = terms_create();
		terms_add_products(&list, left, parse_atom(parser));
	}
	return list;
}

static TermList
parse_crossing(Parser *parser)
{
	TermList list = parse_product(parser);

	while (accept(parser, '*'))
	{
		TermList left = list;
		TermList right = parse_product(parser);

		list = terms_create();
		for (size_t i = 0; i < left.count + right.count; i++)
			terms_add(&list, i < left.count ? left.items[i] : right.items[i - left.count]);
		terms_add_products(&list, left, right);
	}
	return list;
}

/* 0, 1 and offsets are no terms, and can only be added or taken away. */
static bool
accept_special(Parser *parser, bool is_added)
{
	Text rest = rest_of(parser);

	/* Left to parse_crossing(), they are syntax errors. */
	if (parser->is_removing)
		return false;
	if (accept(parser, '1') || accept(parser, '0'))
		parser->has_intercept = is_added == (rest.bytes[0] == '1');
	else if (is_added && rest.length > 0 && is_name_character(rest.bytes[0], true) &&
			 accept_call(parser, "offset"))
	{
		terms_add(&parser->part->offsets, term_of(parser, parse_variable(parser, false)));
		expect(parser, ')');
	}
	else
		return false;
	return true;
}

static TermList
parse_sum(Parser *parser)
{
	TermList list = terms_create();
	bool is_added = accept(parser, '+') || !accept(parser, '-');
	bool was_removing = parser->is_removing;

	do
	{
		if (accept_special(parser, is_added))
			continue;
		parser->is_removing |= !is_added;

		TermList terms = parse_crossing(parser);

		parser->is_removing = was_removing;
		for (size_t i = 0; i < terms.count; i++)
			(is_added ? terms_add : terms_remove)(&list, terms.items[i]);
		host_free(terms.items);
	} while ((is_added = accept(parser, '+')) || accept(parser, '-'));
	return list;
}

static bool
is_simpler(const Term *a, const Term *b, const void *context)
{
	return a->count < b->count;
}

DEFINE_SORT(sort_terms, Term, is_simpler)

static void
parse_part(Parser *parser, FormulaPart *part, bool is_written)
{
	const Formula *formula = parser->formula;

	parser->part = part;
	parser->has_intercept = true;
	part->offsets = terms_create();
	part->terms = is_written ? parse_sum(parser) : terms_create();
	if (parser->has_intercept)
		terms_add(&part->terms, (Term){0});
	sort_terms(part->terms.items, part->terms.count, NULL);
	if (part->terms.count == 0)
		FAIL(PROBLEM_BAD_ARGUMENT, "formula has no terms", .hint = "Add a term or the intercept.");
	for (size_t i = 0; i < part->terms.count; i++)
	{
		Term term = part->terms.items[i];

		for (size_t j = 0; j < term.count; j++)
			if (text_equal(formula->variables[term.variables[j]].column,
						   formula->variables[0].column))
				FAIL(PROBLEM_BAD_ARGUMENT,
					 formatted("column %s is on both sides of the formula",
							   quoted(formula->variables[0].column)),
					 .hint = "A response cannot explain itself. Take it out of the terms.");
	}
}

Formula *
formula_parse(Text text, size_t most_parts, InputRow input, const bool *taken)
{
	Formula *formula = NEW(Formula);

	if (text.length > LONGEST_FORMULA)
		reject_large_formula(formatted("It has more than %d bytes.", LONGEST_FORMULA));
	formula->text = text_copy(text_trim(text));
	formula->variables = NEW_ARRAY(Variable, 0);

	Parser parser = {.next = formula->text.bytes,
					 .end = formula->text.bytes + formula->text.length,
					 .input = input,
					 .taken = taken,
					 .formula = formula};

	term_of(&parser, parse_variable(&parser, false));
	expect(&parser, '~');
	for (size_t i = 0; i < MOST_FORMULA_PARTS; i++)
	{
		bool is_written = i == 0 || (i < most_parts && accept(&parser, '|'));

		parse_part(&parser, &formula->parts[i], is_written);
		formula->part_count += is_written;
	}
	if (rest_of(&parser).length > 0)
		reject_syntax(&parser, *parser.next == '|'
								   ? "no \"|\" here: only beta_agg takes precision terms, and once"
								   : "an operator or the end");
	for (size_t i = 0; i < MOST_FORMULA_PARTS; i++)
		formula->parts[i].variables = formula->variables;
	return formula;
}
