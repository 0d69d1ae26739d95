# The tables of single participants, which only a study's owner gets.

cp_individuals <- function(x, item = NULL, lowest = NULL, highest = NULL) {
  owners_table(x, "individuals.csv", list(item = item, lowest = lowest, highest = highest))
}

cp_beliefs <- function(x, item = NULL, crowd_share = NULL) {
  owners_table(x, "beliefs.csv", list(item = item, crowd_share = crowd_share))
}

owners_table <- function(x, file, query) {
  origin <- origin_of(x)
  if (is.null(origin$url)) {
    refuse("These priors are from a bundle, which leaves out all that is about single participants. Use cp_fit or cp_priors.")
  }
  table_of(fetch(origin, "exports", file, query))
}
