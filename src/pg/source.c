/*
 * source.c
 *		Resolves the text that names a fit's source.
 *
 * A name is looked up as regclass does and printed again by us.  A query goes
 * into our SQL only after PostgreSQL's parser has found it to be one SELECT.
 */
#include "pg/source.h"

#include <ctype.h>

#include "catalog/namespace.h"
#include "executor/spi.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/varlena.h"

#define SOURCE_HINT "Pass the name of a table or view, or one SELECT in parentheses."

static bool
is_name_character(char c)
{
	return isalnum((unsigned char) c) || c == '_' || c == '.' || IS_HIGHBIT_SET(c);
}

static bool
looks_like_query(const char *text)
{
	static const char *const openings[] = {"select", "with", "values", "table"};

	for (size_t i = 0; i < COUNT_OF(openings); i++)
	{
		size_t length = strlen(openings[i]);

		if (pg_strncasecmp(text, openings[i], length) == 0 && text[length] &&
			!is_name_character(text[length]))
			return true;
	}
	return text[0] == '(' || strncmp(text, "--", 2) == 0 || strncmp(text, "/*", 2) == 0;
}

/* After FROM, people write "(SELECT ...) AS s". */
static void
drop_alias(char *text)
{
	char *after = strrchr(text, ')');

	if (text[0] != '(' || !after++)
		return;

	const char *next = after + strspn(after, " \t\r\n");

	if (pg_strncasecmp(next, "as", 2) == 0 && isspace((unsigned char) next[2]))
		next += 2 + strspn(next + 2, " \t\r\n");
	while (is_name_character(*next))
		next++;
	if (!*next)
		*after = '\0';
}

/* A position in the source would otherwise be shown as one in the caller's statement. */
static void
place_syntax_error(void *text)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(text);
		errhint(SOURCE_HINT);
	}
}

static const char *
checked_query(char *text)
{
	ErrorContextCallback context = {error_context_stack, place_syntax_error, text};

	drop_alias(text);
	error_context_stack = &context;

	List *statements = raw_parser(text, RAW_PARSE_DEFAULT);

	error_context_stack = context.previous;

	const RawStmt *only = list_length(statements) == 1 ? linitial(statements) : NULL;

	if (!only || !IsA(only->stmt, SelectStmt) || castNode(SelectStmt, only->stmt)->intoClause)
		FAIL(PROBLEM_SYNTAX, "source must be exactly one SELECT", .hint = SOURCE_HINT);
	return psprintf("(%s\n)", only->stmt_len ? pnstrdup(text + only->stmt_location, only->stmt_len)
											 : text + only->stmt_location);
}

const char *
table_name(Oid table)
{
	return quote_qualified_identifier(get_namespace_name_or_temp(get_rel_namespace(table)),
									  get_rel_name(table));
}

static const char *
resolved_name(const char *text)
{
	List *parts;
	List *names = NIL;
	ListCell *cell;

	if (!SplitIdentifierString(pstrdup(text), '.', &parts) || !parts || list_length(parts) > 3)
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("source \"%s\" is neither a name nor a query", text),
				errhint(SOURCE_HINT " Put a name with spaces in double quotes."));
	foreach (cell, parts)
		names = lappend(names, makeString(lfirst(cell)));

	Oid relation = RangeVarGetRelid(makeRangeVarFromNameList(names), AccessShareLock, true);

	if (!OidIsValid(relation))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation \"%s\" does not exist", NameListToString(names)),
				errhint("Name its schema too, since jobs and restores may have another "
						"search_path. A name with capitals needs double quotes."));
	return table_name(relation);
}

/* Privileges are checked when a query runs, and this one never does. */
static void
describe(Source *source)
{
	MemoryContext outer = CurrentMemoryContext;

	SPI_connect();

	SPIPlanPtr plan = SPI_prepare(psprintf("SELECT * FROM %s source", source->sql), 0, NULL);
	const CachedPlanSource *query = linitial(SPI_plan_get_plan_sources(plan));

	MemoryContextSwitchTo(outer);
	source->parsed = copyObjectImpl(linitial(query->query_list));
	source->columns = CreateTupleDescCopy(query->resultDesc);
	SPI_finish();
}

Source *
source_open(NullableDatum source)
{
	if (source.isnull)
		FAIL(PROBLEM_BAD_ARGUMENT, "source must not be NULL", .hint = SOURCE_HINT);

	char *text = pstrdup(to_server(text_trim(text_from_datum(source.value))));
	Source *opened = NEW(Source);

	opened->sql = looks_like_query(text) ? checked_query(text) : resolved_name(text);
	describe(opened);
	opened->input = row_columns(opened->columns);
	return opened;
}
