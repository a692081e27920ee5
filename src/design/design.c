/*
 * design.c
 *		Assigns columns to terms, and names them.
 */
#include "design/design.h"

#include "design/centring.h"

#define FEWEST_DIAGONAL_COLUMNS 48

static size_t
adopt_variable(Design *design, const Frame *frame, Variable variable)
{
	for (size_t i = 0; i < design->variable_count; i++)
	{
		Variable known = design->variables[i].variable;

		if (known.slot == variable.slot && is_factor(known) == is_factor(variable))
			return i;
	}
	design->variables[design->variable_count] =
		is_factor(variable)
			? (DesignVariable){variable, code_offset(frame->layout, variable.slot),
							   frame->levels[variable.slot]}
			: (DesignVariable){variable, number_offset(frame->layout, variable.slot)};
	return design->variable_count++;
}

static Term
term_without(Term term, size_t position)
{
	Term rest = {0};

	for (size_t i = 0; i < term.count; i++)
		if (i != position)
			rest.variables[rest.count++] = term.variables[i];
	return rest;
}

static bool
is_spanned_before(const Design *design, const DesignTerm *term, Term margin)
{
	/* The columns of a first factor add up to the intercept. */
	for (const DesignTerm *earlier = design->terms; earlier < term; earlier++)
		if (margin.count > 0 ? term_contains(earlier->term, margin) : !earlier->has_numbers)
			return true;
	return false;
}

static Text
term_name(const Design *design, Term term)
{
	if (term.count <= 1)
		return term.count ? variable_name(design->variables[term.variables[0]].variable)
						  : TEXT("(Intercept)");

	Writer name = writer_create();

	for (size_t i = 0; i < term.count; i++)
	{
		Text part = variable_name(design->variables[term.variables[i]].variable);

		write_string(&name, i > 0 ? ":" : "");
		write_bytes(&name, part.bytes, part.length);
	}
	return writer_text(&name);
}

/* A factor with one level keeps its column, so that it is reported as aliased. */
static void
code_term(const Design *design, DesignTerm *term)
{
	term->name = term_name(design, term->term);
	term->first = design->column_count;
	term->width = 1;
	for (size_t i = 0; i < term->term.count; i++)
	{
		const DesignVariable *variable = &design->variables[term->term.variables[i]];

		if (!is_factor(variable->variable))
		{
			term->has_numbers = true;
			continue;
		}
		term->is_sparse = true;
		term->first_levels[i] = variable->levels.count > 1 &&
								is_spanned_before(design, term, term_without(term->term, i));
		term->width *= variable->levels.count - term->first_levels[i];
		if (term->width > MOST_COLUMNS)
			reject_many_levels(term->name);
	}
}

static const DesignTerm *
widest_term(const Design *design, size_t count)
{
	const DesignTerm *widest = design->terms;

	for (const DesignTerm *term = design->terms; term < design->terms + count; term++)
		if (term->width > widest->width)
			widest = term;
	return widest;
}

void
design_assign_columns(Design *design)
{
	for (size_t i = 0; i < design->term_count; i++)
	{
		DesignTerm *term = &design->terms[i];

		code_term(design, term);
		design->column_count += term->width;
		design->sparse_count += term->is_sparse;
		if (design->column_count > MOST_COLUMNS)
			reject_many_levels(widest_term(design, i + 1)->name);
		host_check_interrupts();
	}
	design->dense_count = design->term_count - design->sparse_count;
	design->has_intercept = design->terms[0].term.count == 0;
}

Design *
design_create(const Frame *frame, const FormulaPart *part, Centring centring)
{
	const Layout *layout = frame->layout;
	Design *design = NEW(Design);

	*design = (Design){.variables =
						   NEW_ARRAY(DesignVariable, layout->numbers.count + layout->labels.count),
					   .terms = NEW_ZEROS(DesignTerm, part->terms.count),
					   .term_count = part->terms.count,
					   .offsets = NEW_ARRAY(size_t, part->offsets.count),
					   .offset_count = part->offsets.count,
					   .row_size = layout->format->row_size};
	for (size_t i = 0; i < design->term_count; i++)
	{
		Term term = part->terms.items[i];

		for (size_t j = 0; j < term.count; j++)
			term.variables[j] =
				(uint16_t) adopt_variable(design, frame, part->variables[term.variables[j]]);
		design->terms[i].term = term;
	}
	for (size_t i = 0; i < design->offset_count; i++)
		design->offsets[i] =
			adopt_variable(design, frame, part->variables[part->offsets.items[i].variables[0]]);
	design_assign_columns(design);
	design_centre(design, frame, centring);
	return design;
}

Shape
design_shape(const Design *design)
{
	const DesignTerm *widest = widest_term(design, design->term_count);

	if (widest->width < FEWEST_DIAGONAL_COLUMNS)
		return (Shape){design->column_count};
	return (Shape){design->column_count, widest->first, widest->width};
}

const DesignTerm *
design_term_of(const Design *design, size_t column)
{
	const DesignTerm *term = design->terms;

	while (column >= term->first + term->width)
		term++;
	return term;
}

/* The first factor's levels change fastest. */
Text
design_level_name(const Design *design, const DesignTerm *term, size_t column)
{
	size_t rest = column - term->first;
	Text name = NO_TEXT;

	for (size_t i = 0; i < term->term.count; i++)
	{
		const DesignVariable *variable = &design->variables[term->term.variables[i]];

		if (!is_factor(variable->variable))
			continue;

		size_t count = variable->levels.count - term->first_levels[i];
		Text level = variable->levels.names[rest % count + term->first_levels[i]];

		name = !name.bytes ? level
						   : text_of(formatted("%.*s:%.*s", (int) name.length, name.bytes,
											   (int) level.length, level.bytes));
		rest /= count;
	}
	return name;
}

const char *
design_describe(const Design *design, size_t column)
{
	const DesignTerm *term = design_term_of(design, column);

	if (!term->is_sparse)
		return quoted(term->name);
	return formatted("%s level %s", quoted(term->name),
					 quoted(design_level_name(design, term, column)));
}
