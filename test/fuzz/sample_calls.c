/*
 * sample_calls.c
 *		Calls of fits, spelt as text.
 */
#include "sample_calls.h"

#define MOST_SAMPLE_KNOTS 9

TvcRequest *
parse_tvc_call(Text call)
{
	Text digits = {call.bytes, LESSER(call.length, 4)};

	call = (Text){call.bytes + digits.length, call.length - digits.length};

	Text formula = take_part(&call);
	Text time = take_part(&call);
	Text unit = take_part(&call);
	TvcRequest *request = tvc_request_create(formula, time, unit.length > 0 ? unit : NO_TEXT);

	request->family = (CurveFamily) take_choice(&digits, CURVE_QUASIPOISSON + 1);
	request->curves.knots = (int64_t) take_choice(&digits, MOST_SAMPLE_KNOTS + 1) + DEFAULT_KNOTS;
	request->curves.degree = 1 + take_choice(&digits, MOST_DEGREE);
	request->curves.penalty_order = 1 + take_choice(&digits, 2);
	APPLY_OPTIONS(call, {curve_options, &request->curves}, {tvc_options, request});
	return request;
}

Study *
parse_study_call(Text call, size_t methods)
{
	Method method = (Method) take_choice(&call, methods);
	Study *study = NEW(Study);
	const OptionSpec *tables[MOST_OPTION_TABLES];
	OptionGroup groups[MOST_OPTION_TABLES];
	size_t count = study_option_tables(method, tables);

	*study = study_create(method, take_part(&call));
	for (size_t i = 0; i < count; i++)
		groups[i] = (OptionGroup){tables[i], &study->options};
	apply_option_text(call, groups, count);
	return study;
}
