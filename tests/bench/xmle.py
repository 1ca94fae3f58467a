#!/usr/bin/env python3
"""Times ldlite-xmle against xmlwf, which only parses, on generated programs shaped like TAME's own output."""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random

SYMBOLS_PER_PACKAGE = 400
IMPORTS_PER_PACKAGE = 5
KINDS = [
    {"type": "rate", "dtype": "float", "dim": "0"},
    {"type": "class", "dim": "1"},
    {"type": "const", "dtype": "float", "dim": "0"},
    {"type": "param", "dtype": "integer", "dim": "1"},
]


def tag(name: str, attributes: dict[str, str]) -> str:
    pairs = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f"      <preproc:{name} {pairs}/>\n"


def package_name(package: int) -> str:
    return f"group{package % 10}/package{package}"


def symbol_name(package: int, index: int) -> str:
    return f"premium_{package}_{index}"


def package_text(package: int, count: int) -> str:
    """Each package imports the next and a few later ones. Its first symbol is a root that reaches all its
    others. The file is all header, so the linker has to read every byte that xmlwf does."""
    random = Random(package)
    later = range(package + 1, count)
    imports = [*later[:1], *random.sample(later, min(len(later), IMPORTS_PER_PACKAGE - 1))]
    foreign = [
        (source, index) for source in imports for index in random.sample(range(SYMBOLS_PER_PACKAGE), 20)
    ]
    table = [
        tag(
            "sym",
            {"name": symbol_name(source, index), **KINDS[index % 4], "src": f"../{package_name(source)}"},
        )
        for source, index in foreign
    ]
    lists, fragments = [], []
    for index in range(SYMBOLS_PER_PACKAGE):
        name = symbol_name(package, index)
        table.append(
            tag(
                "sym",
                {
                    "name": name,
                    **KINDS[index % 4],
                    "desc": f"Annual premium for coverage {index}, before any discounts",
                },
            )
        )
        uses = [(package, child) for child in (2 * index + 1, 2 * index + 2) if child < SYMBOLS_PER_PACKAGE]
        uses += random.sample(foreign, min(len(foreign), 2))
        references = "".join(
            tag("sym-ref", {"name": symbol_name(*use), "type": KINDS[use[1] % 4]["type"], "dim": "0"})
            for use in uses
        )
        lists.append(f'    <preproc:sym-dep name="{name}">\n{references}    </preproc:sym-dep>\n')
        terms = " &amp;&amp; ".join(f"A['{symbol_name(*use)}']" for use in uses)
        code = f"\nA['{name}'] = precision(8, +({terms} &lt; 1));"
        fragments.append(f'    <preproc:fragment id="{name}">{code}</preproc:fragment>\n')
    parts = {"symtable": table, "sym-deps": lists, "fragments": fragments}
    header = "".join(
        f"  <preproc:{part}>\n{''.join(lines)}  </preproc:{part}>\n" for part, lines in parts.items()
    )
    root = f'name="{package_name(package)}" __rootpath="../"'
    root += f' preproc:elig-class-yields="{symbol_name(package, 0)}"'
    return f"<package {root}>\n{header}</package>\n"


def generate(folder: Path, count: int) -> list[Path]:
    paths = [folder / f"{package_name(package)}.xmlo" for package in range(count)]
    for package, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(package_text(package, count))
    return paths


def time_once(command: list[str | Path]) -> tuple[float, float]:
    """Elapsed and processor time, in milliseconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * elapsed, 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def measure(folder: Path, count: int, options: argparse.Namespace) -> None:
    paths = generate(folder, count)
    output = folder / "out.xmle"
    commands: dict[str, list[str | Path]] = {
        "xmlwf": ["xmlwf", *paths],
        "ldlite-xmle": [options.build / "tools/ldlite-xmle", "-o", output, paths[0]],
    }
    # The commands take turns, so that both meet the same load. The first round only warms the caches.
    rounds = [
        {name: time_once(command) for name, command in commands.items()} for _ in range(options.runs + 1)
    ]
    linked = output.read_bytes().count(b"<preproc:sym ")
    assert linked == len(paths) * SYMBOLS_PER_PACKAGE
    print(
        f"{len(paths)} packages, {linked} symbols, {sum(path.stat().st_size for path in paths) / 1e6:.0f} MB"
    )
    for name in commands:
        elapsed, processor = zip(*(times[name] for times in rounds[1:]), strict=True)
        print(
            f"  {name:12} median {statistics.median(elapsed):7.1f} ms, best {min(elapsed):7.1f} ms,"
            f" processor {statistics.median(processor):7.1f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    build = os.environ.get("BUILD", Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("counts", nargs="*", type=int, default=[3, 200, 2000], help="numbers of packages")
    parser.add_argument("-b", "--build", type=Path, default=build, help="build folder")
    parser.add_argument("--runs", type=int, default=9, help="timed runs of each command")
    parser.add_argument("--keep", type=Path, help="make the programs in this folder, and leave them")
    options = parser.parse_args()
    for count in options.counts:
        with tempfile.TemporaryDirectory() as temporary:
            measure((options.keep or Path(temporary)) / f"packages{count}", count, options)


if __name__ == "__main__":
    main()
