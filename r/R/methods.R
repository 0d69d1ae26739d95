# The methods paragraph.

cp_methods <- function(x) {
  origin <- origin_of(x)
  answer <- if (on_service(origin)) fetch(origin, "paper", "methods") else run_on_bundle(origin, "methods", "--json")
  from_json(answer)$text
}
