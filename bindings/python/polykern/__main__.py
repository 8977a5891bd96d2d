"""The commands `polykern` and `polykern-nvcc`, of which the package holds its own copies."""

import os
import signal
import sys


def _become(command: str) -> None:
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "bin", command), [command, *sys.argv[1:]])


def main() -> None:
    """Replace this process with `polykern`."""
    _become("polykern")


def nvcc() -> None:
    """Replace this process with `polykern-nvcc`."""
    _become("polykern-nvcc")


if __name__ == "__main__":
    main()
