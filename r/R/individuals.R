# What is about single participants, which only a study's owner gets.

cp_individuals <- function(x, item = NULL, lowest = NULL, highest = NULL) {
  query <- query_about(x, list(item = item, lowest = lowest, highest = highest))
  from_csv(exported(owners_origin(x), "individuals.csv", query))
}

cp_beliefs <- function(x, item = NULL, crowd_share = NULL) {
  query <- query_about(x, list(item = item, crowd_share = crowd_share))
  from_csv(exported(owners_origin(x), "beliefs.csv", query))
}

cp_flags <- function(x) {
  origin <- owners_origin(x)
  content <- if (on_service(origin)) {
    after_checks(origin, "checks")
  } else {
    run_on_bundle(origin, "flags", "--json", with_answers = TRUE)
  }
  checks <- from_json(content, simplify = FALSE)
  if (is.null(checks$too_short_to_tell)) {
    refuse("This fit is from a release that had no such flags. Fit the study again.")
  }
  rows <- list(data.frame(participant = character(), label = character(), kind = character(), cause = character()))
  for (one in checks$participants) {
    for (flag in one$flags) {
      rows <- c(rows, list(data.frame(participant = one$id, label = one$label, kind = flag$kind, cause = flag$cause)))
    }
  }
  do.call(rbind, rows)
}

cp_report <- function(x, file = "report.html") {
  origin <- owners_origin(x)
  report <- if (on_service(origin)) {
    after_checks(origin, "report")
  } else {
    written_by(origin, "report", NULL, with_answers = TRUE)
  }
  write_whole(report, file)
}

after_checks <- function(origin, resource) {
  fetch(list(url = origin$url, source = origin$fit), "fits", resource, list(wait = 60))
}
