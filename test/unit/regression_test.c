/*
 * regression_test.c
 *		Derivatives against finite differences, and forged models against every reader.
 */
#include "check.h"
#include "numeric/random.h"
#include "regression/stored.h"

#define ROWS 300
#define STEP 1e-5
#define MUTATIONS 400

static const InputColumn columns[] = {{TEXT("bought"), INPUT_BOOLEAN}, {TEXT("rate"), INPUT_NUMBER},
									  {TEXT("x"), INPUT_NUMBER},       {TEXT("z"), INPUT_NUMBER},
									  {TEXT("g"), INPUT_TEXT},         {TEXT("h"), INPUT_TEXT}};

static void
draw_fields(Random *random, const Field *fields, size_t count, FieldValue *values)
{
	for (size_t i = 0; i < count; i++)
	{
		if (fields[i].type == FIELD_LABEL)
			values[i].label = (Text){&"abc"[random_below(random, 3)], 1};
		else if (text_equal(fields[i].column, TEXT("bought")))
			values[i].number = random_below(random, 2);
		else
			values[i].number = random_uniform(random);
	}
}

static Collection *
collect(Study *study)
{
	Layout *layout = layout_create((InputRow){columns, COUNT_OF(columns)});
	Collection *collection = NEW(Collection);
	Random random = random_stream(3, 1);
	FieldValue values[COUNT_OF(columns)];

	study_plan(study, layout);
	layout_seal(layout, 1);
	collection_start(collection, layout);
	for (int i = 0; i < ROWS; i++)
	{
		draw_fields(&random, layout->fields.items, layout->fields.count, values);
		collection_add(collection, values);
	}
	return collection;
}

static Sums
sums_at(Pass *pass, double *parameters, size_t j, double change)
{
	Sums sums = sums_create(pass->shape);

	parameters[j] += change;
	pass_sum(pass, (Coefficients){parameters}, INFORMATION_OBSERVED, &sums);
	parameters[j] -= change;
	return sums;
}

static double
relative_error(double have, double want)
{
	return fabs(have - want) / (1 + fabs(want));
}

/* A large `scale` takes a probit far into its tails. */
static void
test_derivatives(Method method, const Family *family, const char *formula, double scale)
{
	Study study = study_create(method, text_of(formula));
	const Frame *frame = frame_create(collect(&study), (TextPairs){0});
	Regression regression = {frame, family, .response_slot = study.formula->variables[0].slot,
							 NO_SLOT};

	for (size_t p = 0; p < family->predictor_count; p++)
		regression.designs[p] = design_create(frame, &study.formula->parts[p], CENTRED);

	Pass *pass = pass_create(&regression);
	size_t size = pass->shape.size;
	double *parameters = NEW_ARRAY(double, size);
	double worst[2] = {0};

	for (size_t j = 0; j < size; j++)
		parameters[j] = scale * sin(3 * (double) j + 1);

	Sums here = sums_at(pass, parameters, 0, 0);

	for (size_t j = 0; j < size; j++)
	{
		Sums up = sums_at(pass, parameters, j, STEP), down = sums_at(pass, parameters, j, -STEP);

		worst[0] =
			fmax(worst[0], relative_error((up.value - down.value) / 2 / STEP, here.gradient[j]));
		for (size_t i = 0; i < size; i++)
			worst[1] = fmax(worst[1], relative_error((down.gradient[i] - up.gradient[i]) / 2 / STEP,
													 symmetric_get(here.information, i, j)));
	}
	check(isfinite(here.value) && worst[0] < 1e-6, formatted("%s: the gradient", family->name));
	check(worst[1] < 1e-6, formatted("%s: the information", family->name));
}

static void
check_value(void *value)
{
	value_check(*(Text *) value, &model_type);
}

static void
read_everything(void *value)
{
	static const char *const kinds[] = {"response", "variance", "deviance_residual"};
	const Model *model = model_decode(*(Text *) value);
	Writer out = writer_create();
	Random random = random_stream(5, 1);

	model_kind(model)->summarize(model, &out);
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
	{
		Predictor *predictor = model_predictor(model, (PredictRequest){text_of(kinds[i]), true});
		FieldValue *values = NEW_ARRAY(FieldValue, predictor->field_count);

		draw_fields(&random, predictor->fields, predictor->field_count, values);
		predictor->predict(predictor, values);
	}
	compare_models((const Model *[]){model, model}, 2);
}

static void
test_forgery(Study study)
{
	Text original = model_encode(study_fit(&study, collect(&study)));
	Random random = random_stream(4, study.method);
	size_t accepted = 0, faults = 0;
	ProblemKind kind;

	check(!raises(check_value, &original, &kind) && !raises(read_everything, &original, &kind),
		  "a whole model is accepted");
	for (int i = 0; i < MUTATIONS; i++)
	{
		Writer out = writer_create();
		size_t place = ENVELOPE_SIZE + random_below(&random, original.length - ENVELOPE_SIZE);

		write_bytes(&out, original.bytes, i % 10 ? original.length : place + 1);
		out.bytes[place] = (char) random_below(&random, i % 2 ? 8 : 256);

		Text value = text_copy(envelope_seal(&out, &model_type));
		bool is_refused = raises(check_value, &value, &kind);

		accepted += !is_refused;
		faults +=
			(is_refused || raises(read_everything, &value, &kind)) && kind == PROBLEM_INTERNAL;
	}
	check(faults == 0 && accepted > MUTATIONS / 10 && accepted < MUTATIONS * 9 / 10,
		  "a forged model is refused, or is safe to read");
}

int
main(void)
{
	const char *binary = "bought ~ x * g + g * h + log(z) + offset(z)";
	Study lasso = study_create(METHOD_LASSO, TEXT("bought ~ x * g"));

	test_derivatives(METHOD_LOGIT, &logit_family, binary, 1);
	test_derivatives(METHOD_PROBIT, &probit_family, binary, 1);
	test_derivatives(METHOD_PROBIT, &probit_family, binary, 25);
	test_derivatives(METHOD_LINEAR, &linear_family, binary, 1);
	test_derivatives(METHOD_BETA, &beta_family, "rate ~ x * g + h | z:h + g + x", 1);

	lasso.options.lambda = TEXT("0.02");
	test_forgery(lasso);
	test_forgery(study_create(METHOD_LINEAR, text_of(binary)));
	test_forgery(study_create(METHOD_BETA, TEXT("rate ~ x:g | h")));
	return checks_done();
}
