"""The linkers under comparison: finding them, and installing the peers."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from places import PEER_PREFIX, BenchError

CONDA_PREFIX = PEER_PREFIX / "conda"


@dataclass(frozen=True)
class Linker:
    name: str
    program: str

    def find(self) -> str | None:
        folders = [PEER_PREFIX / "bin", CONDA_PREFIX / "bin", os.environ["PATH"]]
        return shutil.which(self.program, path=os.pathsep.join(map(str, folders)))

    def path(self) -> str:
        found = self.find()
        if found is None:
            advice = "see 'bench peers'" if self.name in PEERS else "build it, or give its path"
            raise BenchError(f"{self.program} is missing; {advice}")
        return os.path.abspath(found)

    def version(self) -> str:
        banner = subprocess.run([self.path(), "--version"], capture_output=True, text=True, check=True).stdout
        origin = ", conda-forge's build" if Path(self.path()).is_relative_to(CONDA_PREFIX) else ""
        return banner.splitlines()[0].split(" (")[0] + origin


PEERS = {
    peer.name: peer for peer in (Linker("mold", "mold"), Linker("wild", "wild"), Linker("lld", "ld.lld-22"))
}

CARGO_INSTALL = ["cargo", "install", "--locked", "--root", str(PEER_PREFIX)]

# For each peer, the newest first.
INSTALLERS = {
    "mold": [
        [*CARGO_INSTALL, "mold"],
        ["micromamba", "create", "--yes", "--prefix", str(CONDA_PREFIX), "--channel", "conda-forge", "mold"],
    ],
    "wild": [[*CARGO_INSTALL, "wild-linker"]],
}


def install_peers() -> None:
    for name, commands in INSTALLERS.items():
        for command in commands:
            if PEERS[name].find() is None:
                subprocess.run(command, check=False)


def select(names: list[str], ldlite: Path) -> list[Linker]:
    """A name is 'ldlite', a peer's, or LABEL=PATH for any other program, such as an older ldlite."""
    known = PEERS | {"ldlite": Linker("ldlite", str(ldlite.absolute()))}
    chosen = []
    for name in names:
        label, _, program = name.partition("=")
        if not program and label not in known:
            raise BenchError(f"no linker is called '{name}'; use {', '.join(known)} or LABEL=PATH")
        chosen.append(Linker(label, program) if program else known[label])
    return chosen
