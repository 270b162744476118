"""The sizes past which input is refused. docs/language.md lists them."""

SOURCE_BYTES = 16_000_000
SOURCE_ITEMS = 1_000_000  # with every YAML alias written out
NESTING = 50  # of YAML, and of an expression
VALUES = 10_000  # of one concept
LAYERS = 50
NODES = 10_000  # in one layer
WEIGHTS = 20_000_000  # in one network
PROFILE_ROWS = 2_000
PROFILE_COLUMNS = 5_000
PROFILE_CELLS = 500_000
TRAINED_BYTES = 256_000_000  # unpacked
WORKBOOK_BYTES = 1_000_000_000  # unpacked
SHEET_CELLS = 50_000_000  # in the rectangle that holds a sheet's values
REQUEST_BYTES = 4_000_000
REQUEST_CASES = 10_000
