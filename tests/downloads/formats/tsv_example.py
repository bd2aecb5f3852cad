import codecs
import csv

from downloads.formats.values import iso_time, well_formed


def write_tsv(export, out):
    table = csv.writer(codecs.getwriter("utf-8")(out), dialect="excel-tab")
    table.writerow(["published_at", "likes", "text"])
    for row in export.rows:
        table.writerow([iso_time(row.published_at, export.zone), row.likes, well_formed(row.text)])
