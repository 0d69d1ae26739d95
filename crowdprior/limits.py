"""Every limit on what a caller may ask for. docs/limits.md lists them for users."""

# A study.
UPLOAD_BYTES = 256 * 2**20
UNZIPPED_BYTES = 512 * 2**20
WORKBOOK_MEMORY_BYTES = 2**30
WORKBOOK_SECONDS = 30
UPLOAD_FILES = 5_000
JSON_NESTING = 32
JSON_VALUES = 12_000_000
ROWS = 5_000_000
# Ratings, numbers, quantiles, choices and comparisons, in whatever layout.
VALUES_PER_STUDY = 5_000_000
COLUMNS = 20_000
CELLS = 50_000_000
ITEMS = 2_000
BINS_PER_ITEM = 500
NAME_LENGTH = 300
OPTION_LENGTH = 20_000
FAULTS_REPORTED = 20

# An experiment: the combinations of levels that `between` and `rotate` make.
EXPERIMENT_CONDITIONS = 100

# A fit. Iterations are per chain.
BINS_PER_FIT = 20_000
PARTICIPANTS_PER_FIT = 100_000
CROWD_BELIEFS = 10_000_000
FRANKE2016_BELIEFS = 150_000
ITERATIONS = 20_000
FIT_SECONDS = 3_600
FIT_ATTEMPTS = 10
QUEUE_LENGTH = 1_000

# Any other call.
REQUEST_BYTES = 2**20
DRAWS_PER_CALL = 4_000
VALUES_PER_CALL = 10_000_000
CSV_ROWS = 2_000_000
BUNDLE_BYTES = 2**30
STAND_INS_PER_CALL = 100
DENSITY_BINS_PER_CALL = 2_000
QUANTILES = 100
# Of an answer, a bound, an edge or a likelihood. Squares and sums of such numbers stay finite.
MAGNITUDE = 1e100
WAIT_SECONDS = 60
WAITING_CLIENTS = 200
WAITING_DRAWINGS = 12
DRAWING_SECONDS = 300
