/*
 * plan.c
 *		The options of a treatment fit, and the columns that it reads.
 */
#include "treatment/jobs.h"
#include "treatment/treatment.h"

#define HIGHEST_PRICE 1e15

static const char *const method_names[] = {"grid", "mala", "ml", NULL};

const TreatmentOptions treatment_defaults = {
	.theta = NAN, .price = NAN, .seed = 1, .chains = 4, .outcome_price = NAN};

const OptionSpec treatment_specs[] = {
	OPTION(TreatmentOptions, method, OPTION_CHOICE, .choices = method_names),
	OPTION(TreatmentOptions, draws, OPTION_INTEGER, 100, 100000),
	OPTION(TreatmentOptions, chains, OPTION_INTEGER, 1, MOST_JOBS),
	OPTION(TreatmentOptions, outcome_price, OPTION_NUMBER, 0, HIGHEST_PRICE),
	OPTION(TreatmentOptions, by, OPTION_TEXT_LIST),
	OPTION(TreatmentOptions, weights, OPTION_TEXT),
	OPTION(TreatmentOptions, reference, OPTION_TEXT_PAIRS),
	OPTION(TreatmentOptions, allow_weak_instrument, OPTION_BOOLEAN),
	OPTION(TreatmentOptions, allow_unconverged, OPTION_BOOLEAN),
	{0}};

static void
check_theta(const TreatmentOptions *options, int equations)
{
	double low = copula_theta(options->family, copula_lowest_tau(options->family, equations));
	double high = copula_theta(options->family, HIGHEST_TAU);

	/* To three decimals, so that the message can state the ends exactly. */
	low = ceil(low * 1000 - 1e-6) / 1000;
	high = floor(high * 1000 + 1e-6) / 1000;
	if (options->theta < low || options->theta > high)
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("theta must be from %g to %g for the %s copula with %d equations", low, high,
					   copula_names[options->family], equations),
			 formatted("Its value is %g.", options->theta), "Leave it out to estimate it.");
}

static void
check_options(const TreatmentOptions *options, int equations)
{
	require_range("delta", options->delta, 0, 10);
	if (!isnan(options->price))
		require_range("price", options->price, 0, HIGHEST_PRICE);
	if (equations == 3 && options->family != COPULA_CLAYTON)
		FAIL(PROBLEM_UNSUPPORTED,
			 formatted("the %s copula takes no next_outcome", copula_names[options->family]),
			 .hint = "Use the clayton copula, or fit each of the two outcomes by itself.");
	if (equations == 2 && !isnan(options->outcome_price))
		FAIL(PROBLEM_BAD_ARGUMENT, "option \"outcome_price\" needs a next_outcome",
			 .hint = "With one outcome, use the argument price.");
	if (options->method == METHOD_ML && options->delta > 0)
		FAIL(PROBLEM_BAD_ARGUMENT, "maximum likelihood needs a delta of 0",
			 "A delta above 0 is a prior on the instrument's direct effect.",
			 "Leave out delta, or the option \"method\".");
	check_theta(options, equations);
}

static void
add_grouping(TreatmentPlan *plan, size_t slot)
{
	for (size_t i = 0; i < plan->grouping_count; i++)
		if (plan->groupings[i] == slot)
			return;
	plan->groupings[plan->grouping_count++] = slot;
}

/* Each effect modifier that is a factor, and each column of the option "by". */
static void
add_groupings(Layout *layout, TreatmentPlan *plan)
{
	const FormulaPart *modifiers = &plan->formulas.modifiers;
	TextList by = plan->options->by;

	plan->groupings = NEW_ARRAY(size_t, modifiers->terms.count + by.count);
	for (size_t i = 0; i < modifiers->terms.count; i++)
	{
		Term term = modifiers->terms.items[i];

		if (term.count == 1 && is_factor(modifiers->variables[term.variables[0]]))
			add_grouping(plan, modifiers->variables[term.variables[0]].slot);
	}
	for (size_t i = 0; i < by.count; i++)
	{
		Text column = layout_column(layout, by.items[i]).name;

		for (int j = 0; j < plan->equations; j++)
			if (text_equal(column, plan->responses[j].column))
				FAIL(PROBLEM_BAD_ARGUMENT,
					 formatted("option \"by\" names %s, which the model explains", quoted(column)),
					 .hint = "Group by what was known before the treatment. The effect on the "
							 "treated is \"att\".");

		size_t known = layout->fields.count;

		add_grouping(plan, layout_add_label(layout, column));

		/* A column that only groups the report must not change which rows are fitted. */
		if (layout->fields.count > known)
			layout->fields.items[known].may_be_null = true;
	}
}

TreatmentPlan
treatment_plan(Layout *layout, const TreatmentOptions *options)
{
	TreatmentPlan plan = {options, .equations = options->next_outcome.bytes ? 3 : 2};

	check_options(options, plan.equations);
	if (options->weights.bytes)
		layout_set_weights(layout, options->weights);
	if (plan.equations == 3)
	{
		size_t slot = layout_add_number(layout, options->next_outcome);

		/* A join leaves NULL where nothing followed, and dropping those rows would bias the fit. */
		layout->fields.items[layout->numbers.items[slot].field].may_be_null = true;
		plan.responses[2] = layout->numbers.items[slot].variable;
	}
	plan.formulas = layout_add_causal_formulas(layout, options->treatment, options->outcome);
	plan.responses[0] = plan.formulas.treatment;
	plan.responses[1] = plan.formulas.outcome;
	if (plan.equations == 3 && formulas_use(&plan.formulas, plan.responses[2].column))
		FAIL(
			PROBLEM_BAD_ARGUMENT,
			formatted("next_outcome %s must not be in a formula", quoted(plan.responses[2].column)),
			.hint = "It follows the outcome, and shares that one's terms.");
	add_groupings(layout, &plan);
	return plan;
}
