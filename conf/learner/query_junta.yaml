# From queries: finds each relevant variable by bisection, then reads the table.
_target_: polyreg.learners.queries.juntas.QueryJunta
k: ${oc.select:concept.k,8}
delta: ${delta}
