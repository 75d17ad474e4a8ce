/*
 * new_row.h
 *	  Reading the keys of a row that has not been copied in.
 */
#ifndef RUNSORT_ROW_NEW_ROW_H
#define RUNSORT_ROW_NEW_ROW_H

#include "engine/row/tuple.h"

/* A new row, in one of the two forms that it may come in. */
typedef struct RunsortNewRow
{
	const Datum *values;
	const bool *isnull;
	RunsortTuple tuple;
} RunsortNewRow;

static pg_attribute_always_inline NullableDatum
runsort_new_row_datum(const RunsortLayout *layout, const RunsortColumn *column,
					  RunsortNewRow row)
{
	const char *start;

	if (row.tuple.header == NULL)
		return (NullableDatum) {row.values[column->index],
								row.isnull[column->index]};
	if (runsort_tuple_is_null(column, row.tuple.header))
		return (NullableDatum) {0, true};

	/* This tuple has no slack behind it, for a whole word to be loaded from. */
	start = runsort_tuple_locate(layout, column, row.tuple.header);
	return (NullableDatum) {fetch_att(start, column->by_value, column->length)};
}

#endif /* RUNSORT_ROW_NEW_ROW_H */
