"""Measures the figures in docs/benchmarks.md on corpora that `load` can read, on a MySQL of its own.

python -m benchmarks.speed NEWS FLASHES PAGES [PART]... [--folder DIR] [--rounds N]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import interfaces, scale, throughput
from benchmarks.bench import Lab
from tests.servers import Server

SHAPES = ("news", "flashes", "pages")
PARTS = {
    "peers": throughput.peers,
    "tables": throughput.tables,
    "floods": throughput.floods,
    "batches": throughput.batches,
    "cluster": throughput.cluster,
    "interfaces": interfaces.interfaces,
    "scale": scale.passes,
    "flashes": scale.flashes,
    "daemon": scale.daemon,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for shape in SHAPES:
        parser.add_argument(shape, type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all if none is named")
    parser.add_argument("--folder", help="keep the server's data here, so that the next run need not load it again")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--large", type=int, default=1_000_000, help="articles in the largest table of news")
    arguments = parser.parse_args()
    parts = [PARTS[name] for name in arguments.parts or PARTS]
    with tempfile.TemporaryDirectory() as scratch, Server(Path(arguments.folder or scratch).resolve()) as server:
        lab = Lab(server, {shape: getattr(arguments, shape) for shape in SHAPES}, arguments.rounds, arguments.large)
        lab.corpus("pages").run_from_nothing()  # Compiles whatever is not yet cached.
        for part in parts:
            for line in part(lab):
                print(line, flush=True)


if __name__ == "__main__":
    main()
