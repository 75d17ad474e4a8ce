/*
 * packing.h
 *	  Rows as they lie on tape, without the bytes that only serve speed.
 */
#ifndef RUNSORT_ROW_PACKING_H
#define RUNSORT_ROW_PACKING_H

#include "engine/row/layout.h"

/* Could rows up to this size, as they are, take more room than in core? */
extern bool runsort_packing_is_needed(const RunsortLayout *layout, Size widest);

/* Pack whole rows where they lie, and return their new size. */
extern Size runsort_pack(const RunsortLayout *layout, char *rows, Size size);

typedef struct RunsortUnpacked
{
	Size consumed;
	Size produced;
	Size next_size; /* of the row that it stopped at; 0 if unknown */
} RunsortUnpacked;

/* Of "size" packed bytes, unpack as many whole rows as fit in "room". */
extern RunsortUnpacked runsort_unpack(const RunsortLayout *layout, char *rows,
									  Size size, Size room);

#endif /* RUNSORT_ROW_PACKING_H */
