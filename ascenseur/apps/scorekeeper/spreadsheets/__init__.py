"""Score sheets to and from spreadsheet files.

`export` writes a sheet. `reading.read_sheet` reads one that people laid out in their own way, and
is the place to start. It refuses or warns, rather than guess at a total.

A *long* sheet has a row for each player in each round. A *wide* one has a row for each round, with
two columns for each player. Either is read in these steps:

1. `grids` turns the file into rows of text, and `words` says what one cell's text means.
2. `headings` finds the row of headings, and what each column holds.
3. `rows` reads each row through those headings.
4. `rounds` gathers the rows into rounds, without those that `totals` finds to be sums.
5. `reading` checks the rounds against the rules.
6. `extra_columns` reads adjustments, and warns of the columns that are left.
7. `own_points` compares any points in the sheet with those that the scoring gives.
"""
