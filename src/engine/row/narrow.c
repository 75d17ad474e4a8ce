/*
 * narrow.c
 *	  The part of narrow.h that need not be inline.
 */
#include "postgres.h"

#include "engine/row/narrow.h"

/* Find a value in the variable part by stepping over those before it. */
Datum
runsort_narrow_find_value(const RunsortLayout *layout,
						  const RunsortColumn *column, const char *row)
{
	const char *position = runsort_narrow_variable_part(layout, row);

	for (const RunsortColumn *earlier = layout->fixed_end; earlier < column;
		 earlier++)
	{
		if (!runsort_narrow_is_null(earlier, row))
			(void) runsort_narrow_next_value(earlier, &position);
	}
	return runsort_narrow_next_value(column, &position);
}
