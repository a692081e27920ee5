/*
 * formula_fuzzer.c
 *		Formulas.  The input is a digit that chooses the method, the formula, and after "#" options.
 */
#include "sample_calls.h"

#include "../unit/sample_rows.h"

void
fuzz(Text input)
{
	read_model_every_way(sample_fit(parse_study_call(input, METHODS)));
}
