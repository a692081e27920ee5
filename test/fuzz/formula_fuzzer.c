/*
 * formula_fuzzer.c
 *		Formulas.  The input is a digit that chooses the method, the formula, and after "#" options.
 */
#include "fuzz.h"

#include "../unit/sample_rows.h"
#include "regression/study.h"

void
fuzz(Text input)
{
	Method method = (Method) take_choice(&input, METHODS);
	Study study = study_create(method, require_utf8(take_until(&input, '#')));
	const OptionSpec *tables[MOST_OPTION_TABLES];

	apply_option_text(input, tables, study_option_tables(method, tables), &study.options);
	read_model_every_way(sample_fit(&study));
}
