"""How much one person may bring at once. Each limit sits well above real use."""

from django.conf import settings

MEGABYTE = 1024 * 1024

# A full submission of links, each with a title and a description, is a few megabytes.
UPLOAD_BYTES: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE

# A workbook is a zip archive, so a small upload can unpack to gigabytes.
UNPACKED_BYTES = 50 * MEGABYTE

# A video costs at least two units, so this many use up a day's default quota.
LINKS_PER_SUBMISSION = 5_000

# A paste or a file has room for fifty times the rows of a full submission, or for a hundred
# columns in each of them, or for all its links on one line.
ROWS_PER_LIST = 250_000
CELLS_PER_LIST = 500_000
ROW_CHARACTERS = 1_000_000

# All that a list holds, weighed by downloads/links/meter.py. It is read in about two seconds.
STEPS_PER_LIST = 2_400_000

# A batch's name, whether typed or taken from a file.
NAME_CHARACTERS = 100

# Of a refused field, which goes back in an address. In any script they fit one of 8 kB.
KEPT_CHARACTERS = 600

# As many as YouTube lets a playlist hold.
VIDEOS_PER_BATCH = 5_000

# Two full batches: one can wait while the other runs.
UNFINISHED_TASKS_PER_PERSON = 10_000

# Each costs quota for as long as it exists, and may hold as many videos as a batch.
WATCHES_PER_PERSON = 20

# Every word of a search is looked for in every comment.
QUERY_CHARACTERS = 200
QUERY_TERMS = 20

# Each is looked for in every comment, and is a column of a table.
SAVED_SEARCHES = 12

# A file that leaves muted comments out keeps a key for each.
MUTES_PER_PERSON = 2_000

# Every page names all of a person's labels in its filters, and one codebook's at each comment.
CODEBOOKS_PER_PERSON = 20
LABELS_PER_CODEBOOK = 40
NOTE_CHARACTERS = 2_000

# A web request writes them, and takes some seconds for so many. It is also the largest sample.
LABELLED_AT_ONCE = 200_000

# The form that confirms an upload carries each of them, and a form can have 1 MB.
CHANGES_PER_UPLOAD = 20_000

# Of a summary. The lines with the fewest comments are left off.
LINES_PER_SUMMARY = 10_000

# A browser lays out all of one file. `Reason.TOO_LARGE_FOR_HTML` names the number too.
COMMENTS_PER_HTML = 50_000

# Each pair of them can be a row of a research package's network of videos.
VIDEOS_PER_NETWORK = 1_000

# About half a megabyte of JSON.
COMMENTS_PER_API_PAGE = 1_000
