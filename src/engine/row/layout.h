/*
 * layout.h
 *	  The shape that all the rows of a sort have.
 *
 * Rows take one of two forms: narrow.h's, or tuple.h's.  Either way a row's
 * address and size are multiples of the layout's unit, counting from a
 * MAXALIGNed base, and a row can be moved by copying its bytes.
 */
#ifndef RUNSORT_ROW_LAYOUT_H
#define RUNSORT_ROW_LAYOUT_H

#include "access/tupdesc.h"

#include "engine/options.h"
#include "engine/row/column.h"
#include "key/key.h"

/* Values and short rows move in whole words: keep this much room after rows. */
#define RUNSORT_ROW_SLACK 32

/* In a narrow row of variable size, so many bits come before those of NULLs. */
#define RUNSORT_NARROW_SIZE_BITS 7

typedef struct RunsortLayout
{
	RunsortColumn *columns;	  /* in the order of storage */
	RunsortColumn *fixed_end; /* past those of a narrow row's fixed part */
	RunsortColumn *end;	  /* past them all, or the last key of given tuples */
	RunsortColumn **keys; /* the column of each key */
	int nkeys;
	RunsortColumn **unsized; /* those with no fixed length */
	int nunsized;
	bool tuples;
	bool variable; /* if not, every row is one unit */
	Size unit;
	int unit_bits;	  /* its logarithm, if rows vary in size */
	Size header_size; /* of a narrow row */
	Size fixed_size;  /* likewise, with the header */
	Size sized_max;	  /* the most that all but the unsized values take */
} RunsortLayout;

extern void runsort_layout_init(RunsortLayout *layout, RunsortRowForm form,
								TupleDesc desc, const RunsortKeyDef *keys,
								int nkeys);
extern void runsort_layout_forget_nulls(RunsortLayout *layout);
extern Size runsort_layout_unsized_max(const RunsortLayout *layout,
									   const Datum *values, const bool *isnull);

/* The number of values in a row. */
static inline Size
runsort_layout_width(const RunsortLayout *layout)
{
	return layout->end - layout->columns;
}

/* An upper bound on the size of the row for these values. */
static inline Size
runsort_layout_max_size(const RunsortLayout *layout, const Datum *values,
						const bool *isnull)
{
	Size size = layout->sized_max;

	for (int i = 0; i < layout->nunsized; i++)
	{
		const RunsortColumn *column = layout->unsized[i];

		if (isnull[column->index])
			continue;
		if (unlikely(!runsort_column_is_short(column, values[column->index])))
			return layout->sized_max +
				   runsort_layout_unsized_max(layout, values, isnull);
		size += VARSIZE_1B(DatumGetPointer(values[column->index]));
	}
	return size;
}

#endif /* RUNSORT_ROW_LAYOUT_H */
