/*
 * names.c
 *		A treatment model's parameters as people read them: named, and in the columns' own units.
 */
#include "treatment/design.h"

#include "bayes/posterior.h"
#include "design/centring.h"

typedef struct Report
{
	const TreatmentDesign *design;
	double *values;
	Label *labels;
	size_t count;
} Report;

/* The design that has one of the rows' columns, and its index there. */
static Part
locate(const TreatmentDesign *design, size_t column, size_t *index)
{
	for (Part part = 0;; part++)
		for (*index = 0; *index < design->designs[part]->column_count; ++*index)
			if (design->columns[part][*index] == column)
				return part;
}

static Label
label_column(const TreatmentDesign *design, size_t column)
{
	size_t j;
	Part part = locate(design, column, &j);
	const DesignTerm *term = design_term_of(design->designs[part], j);
	Text treatment = variable_name(design->plan->responses[0]), name = term->name;

	if (part == PART_MODIFIERS)
		name = j == 0 ? treatment
					  : text_of(formatted("%.*s:%.*s", (int) treatment.length, treatment.bytes,
										  (int) name.length, name.bytes));
	return (Label){NO_TEXT, name, design_level_name(design->designs[part], term, j)};
}

const char *
describe_column(const TreatmentDesign *design, size_t column)
{
	Label label = label_column(design, column);

	return describe_term(label.term, label.level);
}

static void
add_named(Report *report, const char *part, const char *term, double value)
{
	if (report->labels)
		report->labels[report->count] = (Label){text_of(part), text_of(term)};
	report->values[report->count++] = value;
}

static void
add_column(Report *report, const char *part, size_t column, double value)
{
	if (report->labels)
	{
		report->labels[report->count] = label_column(report->design, column);
		report->labels[report->count].part = text_of(part);
	}
	report->values[report->count++] = value;
}

/* Returns the intercept. */
static double
add_design(Report *report, const char *name, Part part, const double *coefficients)
{
	const TreatmentDesign *design = report->design;
	const Design *own = design->designs[part];
	double written[MOST_TREATMENT_COLUMNS] = {0};

	for (size_t j = 0; j < own->column_count; j++)
		written[j] = coefficients[design->columns[part][j]];
	design_uncentre(own, written);
	for (size_t j = 0; j < own->column_count; j++)
		if (!design->is_aliased[part][j])
			add_column(report, name, design->columns[part][j], written[j]);
	return written[0];
}

static void
add_direct_effects(Report *report, Posterior posterior, const double *point)
{
	const TreatmentRows *rows = posterior.rows;
	double typical = posterior.assumptions.delta * point[rows->effect_parameter];

	for (size_t k = 0; k < rows->parameter_count; k++)
	{
		const Parameter *direct = &rows->parameters[k];

		if (direct->role != ROLE_DIRECT || !parameter_is_free(posterior, k))
			continue;
		add_column(report, "direct", direct->column, typical * point[k] / direct->scale);
		add_column(report, "xi", direct->column, point[k]);
	}
}

size_t
report_parameters(const TreatmentDesign *design, Posterior posterior, const double *point,
				  double *values, Label *labels)
{
	const TreatmentRows *rows = design->rows;
	Report report = {design, values, labels};
	Copula copula = copula_at(posterior, point);
	double coefficients[MOST_EQUATIONS * MOST_TREATMENT_COLUMNS];
	const double *outcome = coefficients + rows->column_count, *next = outcome + rows->column_count;
	Posterior without_direct = posterior;

	/* The outcomes' intercepts are for instruments at their means. */
	without_direct.assumptions.delta = 0;
	find_coefficients(without_direct, point, coefficients);
	add_design(&report, "selection", PART_SELECTION, coefficients);

	double intercept = add_design(&report, "outcome", PART_COVARIATES, outcome);

	add_design(&report, "outcome", PART_MODIFIERS, outcome);
	if (design->designs[PART_MODIFIERS]->term_count > 1)
		add_named(&report, "outcome", "(Average effect)", point[rows->effect_parameter]);
	if (rows->equations == 3)
	{
		double carryover = point[rows->carryover_parameter];

		add_column(&report, "next_outcome", 0, next[0] + carryover * (intercept - outcome[0]));
		add_column(&report, "next_outcome", rows->treatment_column, next[rows->treatment_column]);
		if (parameter_is_free(posterior, rows->carryover_parameter))
			add_named(&report, "next_outcome", "(Carryover)", carryover);
	}
	add_direct_effects(&report, posterior, point);
	add_named(&report, "copula", "theta", copula.theta);
	add_named(&report, "copula", "tau", copula_tau(copula.family, copula.theta));
	return report.count;
}
