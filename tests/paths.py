"""The locations of the repository and of the binaries under test."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("IMPUTIQ_BIN", ROOT / "build/bin")).resolve()
