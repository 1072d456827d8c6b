"""Untidy, damaged and foreign input: it is read as meant, or Pythia says what it lost and where."""

import csv
import gzip
import io
import tarfile
import zipfile
from dataclasses import replace

import harness
import trace_files as files
from harness import pythia, pythia_json
from trace_files import (FORMATS, REQUEST, TEXT_FORMATS, ReaderCase, Span, compact, requests,
                         table)

SPANS = requests(3)
MIB = 1 << 20


class Untidy(ReaderCase):
    def test_text_as_editors_and_shells_save_it(self):
        changes = {
            "byte-order mark": lambda text: text.encode("utf-8-sig"),
            "CRLF": lambda text: text.replace("\n", "\r\n"),
            "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
            "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
            "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
            "a title": lambda text: "Traces of Friday, 15 March\n\n" + text,
            "a title like a magic number": lambda text: "PAR1 cluster\n" + text,
            "mixed blank lines": lambda text: "\n\r\r\n" + text,
            "blank lines": lambda text: "\n" + text.replace("\n", "\n\n") + "\n \n",
            "no last line end": str.rstrip,
        }
        for name, write in TEXT_FORMATS.items():
            for change, apply in changes.items():
                with self.subTest(name, change=change):
                    self.assert_reads(apply(write(SPANS).decode()), SPANS)

    def test_tables_as_spreadsheets_save_them(self):
        def decimal_commas(span):
            return span.times_us[0], str((span.end - span.start) / 1000).replace(".", ",")

        with_duration = files.HEADER.replace("end_time_us", "duration_ms")
        cases = {
            "semicolons": table(SPANS, delimiter=";"),
            "decimal commas": table(SPANS, with_duration, decimal_commas, delimiter=";"),
            "a named separator": b"sep=|\n" + table(SPANS, delimiter="|"),
            "tabs": table(SPANS, delimiter="\t"),
            "all quoted": table(SPANS, quoting=csv.QUOTE_ALL),
            "upper case": table(SPANS, files.HEADER.upper()),
            "words": table(SPANS, files.HEADER.replace("_", " ").title()),
            "lone returns": table(SPANS, lineterminator="\r"),
            "empty cells": b"Export,,,,,,\n" + table(SPANS).replace(b"\n", b",,\n,,,,,,\n"),
            "empty rows above": b",,,,,,\n" * 20 + table(SPANS),
            "joined files": table(SPANS[:4]) + table(SPANS[4:]),
        }
        for name, content in cases.items():
            with self.subTest(name):
                self.assert_reads(content, SPANS)


class Damaged(ReaderCase):
    def test_a_cut_off_file_gives_what_was_whole(self):
        spans = requests(20)
        for name, write in FORMATS.items():
            with self.subTest(name):
                content = write(spans)
                last_name = content.rindex(b"render")
                found, warnings = self.read(content[:last_name])
                self.assertRegex(warnings, r"input: (line \d+, )?byte \d+: .*cut off")
                self.assertGreaterEqual(len(set(found) & set(spans)), 39)
                self.assertLessEqual({(span.trace, span.id) for span in found},
                                     {(span.trace, span.id) for span in spans})

    def test_a_table_cut_off_within_its_last_end(self):
        for lost in range(2, 17):
            with self.subTest(lost):
                self.assert_reads(table(SPANS)[:-lost], SPANS[:-1],
                                  warning=r"input: line 10, byte \d+: .*cut off")

    def test_an_id_that_a_spreadsheet_rounded(self):
        content = table(SPANS).replace(SPANS[0].ids[0].encode(), b"1.23457E+15")
        spans, warnings = self.read(content)
        self.assertEqual(len(spans), len(SPANS))
        self.assertRegex(warnings, "line 2, .*trace_id is .*rounded")

    def test_cut_off_compression(self):
        spans = requests(500)
        for name, compress in ("gzip", gzip.compress), ("zstd", files.zstd):
            with self.subTest(name):
                content = compress(table(spans))
                found, warnings = self.read(content[:len(content) * 3 // 4])
                self.assertRegex(warnings, rf"input: byte \d+: the {name} data is cut off")
                self.assertGreater(len(found), len(spans) / 2)
                self.assertEqual(set(found), set(spans[:len(found)]))

    def test_corrupt_compression_reads_the_same_from_a_pipe(self):
        content = files.zstd(table(requests(1000))) + files.ZSTD_HEADER + b"\xff" * 100
        source = self.source(content)
        from_file = pythia("path", source)
        from_pipe = pythia("path", "-", stdin=content)
        self.assertRegex(from_file.stderr, r"byte \d+: the zstd data cannot be decoded")
        self.assertEqual(from_pipe.stderr.replace("standard input", str(source)), from_file.stderr)
        self.assertEqual(from_pipe.stdout, from_file.stdout)

    def test_a_cut_off_line_does_not_take_the_next_along(self):
        first, second, third = (compact(files.otlp(trace)) for trace in files.by_trace(SPANS))
        for length in 30, second.index(b"traceId") + 20, second.index(b"spanId") - 1:
            with self.subTest(length):
                self.assert_reads(b"\n".join([first, second[:length], third]),
                                  SPANS[:3] + SPANS[6:], warning="line 3, .*cut off")

    def test_a_malformed_record_costs_only_itself(self):
        content = compact(files.zipkin(SPANS)).replace(b'"render"', b"render", 1)
        self.assert_reads(content, SPANS[:2] + SPANS[3:], warning="byte .* not valid JSON")

    def test_bad_rows_are_named_by_line(self):
        rows = {
            b"a1,f\n": "has 2 cells for 7 columns",
            b"a1,f,,web,x,soon,1\n": '"soon", is not a time',
            b"Total,,,,,,12\n": "neither a span id nor a start",
            b'a1,f,,web,"x\ny",1,2,3\n': "2 lines that a quote joins",
        }
        for row, reason in rows.items():
            with self.subTest(reason):
                self.assert_reads(table(SPANS) + row, SPANS, warning="line 11, .*" + reason)

    def test_many_problems_are_counted_not_listed(self):
        spans, warnings = self.read(table(SPANS) + b"a1,f\n" * 1000)
        self.assertEqual((len(spans), len(warnings.splitlines())), (9, 6))
        self.assertIn("995 more problems", warnings)

    def test_invalid_utf8_is_replaced(self):
        expected = [replace(span, name=span.name.replace("render", "re\ufffdder"))
                    for span in SPANS]
        for name, write in FORMATS.items():
            with self.subTest(name):
                self.assert_reads(write(SPANS).replace(b"render", b"re\xffder"), expected,
                                  warning="UTF-8")


class Foreign(ReaderCase):
    def test_a_file_of_another_kind_is_named(self):
        tar, zipped = io.BytesIO(), io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w:gz") as archive:
            archive.add(self.write("spans.csv", table(SPANS)))
        with zipfile.ZipFile(zipped, "w") as archive:
            archive.writestr("spans.csv", table(SPANS))
        cases = [
            (b"", "empty"),
            (b"\x89PNG\r\n\x1a\n" + bytes(100), "a PNG image"),
            (b"GIF89a" + bytes(100), "a GIF image"),
            (b"PAR1\x15\x04" + bytes(100), "a Parquet file"),
            (b"\n\r\r\n\x1c\0\0\0\x4d\x3c\x2b\x1a" + bytes(100), "a packet capture"),
            (tar.getvalue(), "a tar archive"),
            (zipped.getvalue(), "a zip archive"),
            (harness.PYTHIA, "a program"),
            (bytes(range(256)), "binary data"),
            ("<!DOCTYPE html><title>Sign in</title>", "HTML"),
            ("\nDear diary,\nall was slow.\n", "plain text"),
            ("city,rain\nOslo,12\n", "not a span table"),
            (files.HEADER + "\n", "holds no spans"),
            ({"name": "shop", "version": "1.0"}, 'JSON of another kind.*"version"'),
            ([1, 2, 3], "not a trace file"),
            ({"resourceLogs": []}, "OTLP logs"),
            ({"traceEvents": []}, "Chrome trace"),
            ({"data": None, "errors": [{"msg": "trace not found"}]}, "error: trace not found"),
        ]
        for content, reason in cases:
            with self.subTest(reason):
                self.assert_refused(content, reason)

    def test_a_search_that_found_nothing_is_no_error(self):
        report = pythia_json("analyze", self.source({"data": []}))
        self.assertEqual((report["traces"], report["verdict"]), (0, "inconclusive"))

    def test_a_jaeger_answer_may_list_errors_beside_its_traces(self):
        spans = requests(2)
        answer = files.jaeger(spans)
        self.assert_reads({**answer, "errors": [{"msg": "trace not found"}]}, spans,
                          warning="the server listed errors")
        self.assert_reads({**answer, "errors": []}, spans)

    def test_control_characters_never_reach_the_terminal(self):
        evil = "a\x1b[2J\x07\x9b\u202e\r"
        spans = [replace(span, name=span.name + evil + "z", service=evil + "z")
                 for span in requests(40)]
        self.write(f"folder/{evil}.json", {evil: 1})
        self.write("folder/a", files.zipkin(spans) + [{"traceId": evil, "id": evil}])
        self.write("folder/b", f'{files.HEADER}\n1,1,,a,b,"{evil}z",2\n')
        for command in ["analyze"], ["analyze", "--json"], ["path"], ["path", "--json"]:
            with self.subTest(command):
                done = pythia(*command, self.scratch / "folder")
                self.assertIn("[2J", done.stdout)
                self.assertIn("[2J", done.stderr)
                self.assertNotRegex(done.stdout + done.stderr, "[\x1b\x07\x9b\u202e\r]")


def repeated(start, filler, millions):
    """A small gzip file that expands to `start`, and then to `filler` millions of times."""
    return gzip.compress(start) + gzip.compress(filler * MIB) * millions


class Limits(ReaderCase):
    def test_nesting(self):
        for content in b"[" * MIB, b'{"data":' * 100_000, b"[" * 5000 + b"]" * 5000:
            with self.subTest(content[:8]):
                self.assert_refused(content, "limit of 1024 levels")

    def test_a_deep_value_is_left_out_of_its_span(self):
        value = {"intValue": "1"}
        for _ in range(40):
            value = {"arrayValue": {"values": [value]}}
        document = files.otlp(REQUEST, lambda span: files.otlp_span(span) | {
            "attributes": [{"key": "deep", "value": value}]})
        self.assert_reads(document, REQUEST, warning="limit of 32 levels")

    def test_the_size_of_a_record(self):
        for start in b'[{"traceId":"', files.HEADER.encode() + b"\n":
            with self.subTest(start):
                self.assert_refused(repeated(start, b"a", 2000), "larger than 256 MiB")

    def test_the_width_of_a_row(self):
        self.assert_reads(table(SPANS) + b"," * MIB + b"\n", SPANS, warning="limit of 65536 cells")

    def test_a_flood_of_tiny_values(self):
        self.assert_reads(repeated(compact(files.zipkin(SPANS))[:-1], b",1", 1000), SPANS,
                          warning="limit of 100000 values")

    def test_expansion(self):
        block_of_line_ends = (1 << 17 << 3 | 2).to_bytes(3, "little") + b"\n"
        bomb = files.zstd(table(SPANS)) + files.ZSTD_HEADER + block_of_line_ends * 100_000
        self.assert_refused(bomb, "more than 1000 times its size")

    def test_a_long_name_is_cut_between_characters(self):
        self.assert_reads(files.zipkin([Span(1, 0, "€" * 2000, 0, 5)]),
                          [Span(1, 0, "€" * 1365, 0, 5)], warning="limit of 4096")


if __name__ == "__main__":
    harness.main()
