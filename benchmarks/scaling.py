"""Files larger than memory, and Dask. TERMSIEVE_BENCH_MB sets the size of the large files (default 2000)."""

import os
import pickle
import tempfile
from pathlib import Path
from unittest.mock import patch

from generated import documents
from harness import Row, against_fastest, peer_python, peer_python_name, run_program, seconds
from starting import SELECT_SCRIPT

import termsieve as ts

_PIECE_MB = 20  # generated at once
_PIECES_A_PART = 3
_N_PARTS = 8
_FORMATS = {"jsonl": "JSON Lines", "csv": "CSV"}
_TIME_TARGETS = {"jsonl": "25×, goal 40×", "csv": "12×, goal 20×"}
_MEMORY_TARGETS = {"jsonl": "600 MB, goal 400", "csv": "1,000 MB, goal 500"}

# It streams, as termsieve does, but gives hashes and not terms.
_HASHING_SCRIPT = """
import sys
import numpy as np, pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
def totals(chunk):
    matrix = HashingVectorizer(alternate_sign=False, norm=None).transform(chunk["text"])
    groups = chunk.groupby("label").indices.items()
    return {label: (sparse.csr_matrix(np.ones(len(rows))) @ matrix[rows], len(rows)) for label, rows in groups}
path = sys.argv[1]
is_csv = path.endswith(".csv")
chunks = pd.read_csv(path, chunksize=5000) if is_csv else pd.read_json(path, lines=True, chunksize=5000)
counts, sizes = {}, {}
for part in Parallel(n_jobs=-1, return_as="generator")(delayed(totals)(chunk) for chunk in chunks):
    for label, (count, size) in part.items():
        counts[label] = counts.get(label, 0) + count
        sizes[label] = sizes.get(label, 0) + size
observed = sparse.vstack(list(counts.values())).toarray()
expected = np.outer(np.array(list(sizes.values())) / sum(sizes.values()), observed.sum(axis=0)) + 1e-9
print(*np.argsort(-((observed - expected) ** 2 / expected).sum(axis=0))[:1000], sep="\\n")
"""
# Chi-squared is the sum of observed² / expected less the total, so classes that lack a term need no row.
_DUCKDB_SCRIPT = r"""
import sys, duckdb
print(duckdb.sql(f'''
    WITH words AS (SELECT label, unnest(regexp_extract_all(lower(text), '[\\pL\\pN_]+')) AS term FROM '{sys.argv[1]}'),
    cells AS (SELECT term, label, count(*) AS n FROM words GROUP BY ALL),
    shares AS (SELECT label, sum(n) / sum(sum(n)) OVER () AS share FROM cells GROUP BY label)
    SELECT term FROM cells JOIN shares USING (label)
    GROUP BY term ORDER BY sum(n * n / share) / sum(n) - sum(n) DESC LIMIT 1000
''').fetchall())
"""


def write(folder, megabytes):
    """Write large.jsonl and large.csv, their first tenth as small.*, their first 0.5 GB as part-*, and tiny.*."""
    documents(100, 320, 20).write_ndjson(folder / "tiny.jsonl")
    documents(100, 320, 20).write_csv(folder / "tiny.csv")
    n_pieces = megabytes // _PIECE_MB
    for number in range(n_pieces):
        frame = documents(10_000, 320, 20, seed=number)
        lines = frame.write_ndjson().encode()
        table = frame.write_csv(include_header=not number).encode()
        contents = {"large.jsonl": lines, "large.csv": table}
        if number < n_pieces // 10:
            contents |= {"small.jsonl": lines, "small.csv": table}
        if number < _N_PARTS * _PIECES_A_PART:
            contents[f"part-{number // _PIECES_A_PART}.jsonl"] = lines
        for name, content in contents.items():
            with (folder / name).open("ab") as file:
                file.write(content)


def described(*paths):
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    size = f"{megabytes / 1e3:.1f} GB" if megabytes >= 400 else f"{megabytes:.0f} MB"
    return f"{size} of {_FORMATS[paths[0].suffix[1:]]}"


def select_rows(folder, kind):
    """The peers run on the first tenth, and are taken to go on at that rate. Their start-up counts once."""
    large = folder / f"large.{kind}"
    small = folder / f"small.{kind}"
    scale = large.stat().st_size / small.stat().st_size

    def scaled(peer, script, python=None):
        start_up = run_program("-c", script, folder / f"tiny.{kind}", python=python).seconds
        whole = run_program("-c", script, small, python=python).seconds
        return {f"{peer}, at its rate on the first tenth": start_up + scale * (whole - start_up)}

    version = f", {peer_python_name()}" if peer_python() else ""
    usual = scaled(f"pandas + `CountVectorizer` + `SelectKBest(chi2)`{version}", SELECT_SCRIPT, peer_python())
    hashing = scaled(f"pandas + `HashingVectorizer` on every core{version}", _HASHING_SCRIPT, peer_python())
    duckdb = scaled("DuckDB, counting and chi-squared in SQL", _DUCKDB_SCRIPT)

    # The first run may compile, and may read from the disk, where the peers find their small file in memory.
    run_program("-m", "termsieve", "select", "-m", "efs", large)
    ours = run_program("-m", "termsieve", "select", "-m", "efs", large)
    job = f"`select -m efs` on {described(large)}"
    yield against_fastest(job, ours.seconds, usual | hashing | duckdb, "2×")
    yield against_fastest(job, ours.seconds, usual, _TIME_TARGETS[kind])
    yield Row(f"{job}: peak memory", "", ours.megabytes, 0, _MEMORY_TARGETS[kind], "MB")


def other_command_rows(folder):
    lines = folder / "small.jsonl"
    model = folder / "model"
    for command, path, arguments, memory_target in (
        ("select -m efs --ngram-range 1,2 --min-df 5", lines, [], "700 MB, goal 400"),
        ("select -m efs --quoting loose", folder / "small.csv", [], ""),  # as for a stray quote in every block
        ("select", lines, [], ""),
        ("train", lines, ["-o", model], ""),
        ("predict --format csv", lines, [model], ""),
    ):
        ours = run_program("-m", "termsieve", *command.split(), *arguments, path)
        job = f"`{command}` on {described(path)}"
        yield Row(job, "", ours.seconds, 0)
        yield Row(f"{job}: peak memory", "", ours.megabytes, 0, memory_target, "MB")


def table_rows(path):
    """What the estimate for 1 TB starts from."""
    counts = ts.count_terms(ts.open_corpus(path))
    table = f"table of {described(path)}, with {len(counts.table):,} terms"
    yield Row(f"The pickled {table}", "", len(pickle.dumps(counts)) / 1e6, 0, "", "MB")
    yield Row(f"Adding to itself the {table}", "", seconds(lambda: counts + counts, budget=0.5), 0)


def on_workers(n_workers, paths):
    from distributed import Client, LocalCluster

    from termsieve.cli import main

    def job():
        try:
            main(["select", *map(str, paths), "-m", "efs", "--scheduler", cluster.scheduler_address, "-o", os.devnull])
        except SystemExit as stop:
            assert not stop.code

    with (
        LocalCluster(n_workers=n_workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        return seconds(job, budget=12)


def dask_row(paths):
    job = f"`select -m efs` on two Dask workers of one thread, {described(*paths)} in {len(paths)} files"
    with patch.dict(os.environ, POLARS_MAX_THREADS="1"):  # or one worker would read on every core
        return Row(job, "termsieve on one such worker", on_workers(2, paths), on_workers(1, paths), "1.7×, goal 1.9×")


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, int(os.environ.get("TERMSIEVE_BENCH_MB", 2000)))
        for kind in _FORMATS:
            yield from select_rows(folder, kind)
        yield from other_command_rows(folder)
        yield from table_rows(folder / "small.jsonl")
        yield dask_row(sorted(folder.glob("part-*")))
