"""Readers and writers of text files, tables and JSON."""

import csv
import gzip
import json
import subprocess
from pathlib import Path


def read_text(path):
    data = Path(path).read_bytes()
    return (gzip.decompress(data) if str(path).endswith(".gz") else data).decode()


def read_lines(path):
    return read_text(path).splitlines()


def write_lines(path, lines):
    """The suffix of `path` selects plain text, BGZF or BCF."""
    data = "".join(f"{line}\n" for line in lines).encode()
    command = {".gz": ["bgzip"], ".bcf": ["bcftools", "view", "-Ob"]}.get(Path(path).suffix)
    if command:
        data = subprocess.run(command, input=data, capture_output=True, check=True).stdout
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)
    return path


def read_table(path):
    header, *lines = read_lines(path)
    rows = csv.DictReader([header.lstrip("#"), *lines], delimiter="\t", quoting=csv.QUOTE_NONE)
    return list(rows)


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def parse_field(text):
    if text == "NA":
        return None
    try:
        return float(text)
    except ValueError:
        return text


def read_parsed_table(path):
    """Rows as dicts, with numbers as floats and NA as None."""
    return [{key: parse_field(value) for key, value in row.items()} for row in read_table(path)]


def read_summary(prefix="out"):
    return read_json(f"{prefix}.summary.json")


def read_tables(prefix):
    """Every table under a prefix, as text."""
    return {
        path.name.removeprefix(prefix): read_text(path)
        for path in Path().glob(f"{prefix}.*.tsv*")
        if path.suffix in (".tsv", ".gz")
    }
