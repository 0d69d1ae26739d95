# Save and read a bundle. The README.txt inside one has its format.

BUNDLE_VERSION <- 1
BUNDLE_BYTES <- 2^30

cp_save <- function(x, file) {
  origin <- whole_origin(x, "A bundle")
  write_whole(if (on_service(origin)) fetch(origin, "exports", "bundle.zip") else origin$bundle, file)
}

cp_load <- function(file) {
  folder <- private_folder()
  zip <- file
  if (grepl("^https?://", file)) {
    response <- perform(httr2::req_options(request_to(file), maxfilesize = BUNDLE_BYTES))
    zip <- write_whole(httr2::resp_body_raw(response), file.path(folder, "download"))
  }
  unpack(zip, folder, file)
  manifest <- read_manifest(folder, file)
  read <- function(name) read_table(file.path(folder, name))
  items <- read("items.csv")
  weights <- Map(read_weights, file.path(folder, basename(items$file)), items$chains * items$draws, items$columns)
  names(weights) <- items$item
  origin <- list(source = manifest$fit$id, bundle = read_bytes(zip), columns = read("columns.csv"), weights = weights)
  structure(as_priors(read("priors.csv"), manifest$items, origin), fit = manifest$fit)
}

# Put a zip file's contents straight into a folder, whatever paths it names.
unpack <- function(zip, folder, name) {
  if (!utils::file_test("-f", zip)) {
    refuse(sprintf("%s is not a file. A bundle is the zip file itself, which a browser may have unpacked.", name))
  }
  unreadable <- function(condition) refuse(sprintf("%s is damaged, or is not a crowdprior bundle.", name))
  listing <- tryCatch(utils::unzip(zip, list = TRUE), error = unreadable)
  if (sum(listing$Length) > BUNDLE_BYTES) {
    refuse(sprintf("%s holds over %d MB, which is more than a bundle may.", name, BUNDLE_BYTES / 2^20))
  }
  tryCatch(utils::unzip(zip, exdir = folder, junkpaths = TRUE), error = unreadable, warning = unreadable)
}

# Give what a bundle says of itself, having checked that it is ours and whole. R's unzip ignores a zip's own checksums.
read_manifest <- function(folder, name) {
  or_null <- function(value) tryCatch(value, error = function(error) NULL, warning = function(warning) NULL)
  manifest <- or_null(as.list(jsonlite::read_json(file.path(folder, "bundle.json"))))
  if (!identical(manifest$format, "crowdprior bundle")) {
    refuse(sprintf("%s is damaged, or is not a crowdprior bundle.", name))
  }
  if (!isTRUE(manifest$version == BUNDLE_VERSION)) {
    refuse(sprintf("%s is in format %s, which this release cannot read. Upgrade crowdprior.", name, manifest$version))
  }
  sums <- or_null(read_table(file.path(folder, "checksums.csv")))
  found <- or_null(unname(tools::md5sum(file.path(folder, basename(sums$file)))))
  if (!("priors.csv" %in% sums$file && identical(found, sums$md5))) {
    refuse(sprintf("%s is damaged: a file in it fails its checksum. Fetch or save it again.", name))
  }
  manifest
}

# Read (column, draw).
read_weights <- function(file, draws, columns) {
  matrix(readBin(file, "double", draws * columns, size = 4, endian = "little"), columns)
}

bundle_draws <- function(origin, n, item, values) {
  items <- if (is.null(item)) names(origin$weights) else unique(as_text(item))
  if (!is.numeric(n) || !isTRUE(n >= 1 & n == round(n))) {
    refuse("n must be a whole number, 1 or more.")
  }
  # The draws that the service would pick.
  count <- ncol(origin$weights[[1]])
  picked <- floor((seq_len(min(n, count)) - 1) * (count / min(n, count))) + 1
  bin_of <- split(origin$columns$bin, origin$columns$item)
  draws <- sapply(items, simplify = FALSE, function(name) {
    weights <- origin$weights[[name]][, picked, drop = FALSE]
    proportions(t(if (values) weights else rowsum(weights, bin_of[[name]])), 1)
  })
  bins <- without_estimates(origin$bins)
  factors <- bins[match(origin$columns$item, bins$item), factor_names(origin$bins), drop = FALSE]
  tidy_draws(draws, if (values) cbind(origin$columns, factors) else bins)
}
