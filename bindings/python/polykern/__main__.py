"""The `polykern` command, of which the package holds its own copy."""

import os
import signal
import sys


def main() -> None:
    """Replace this process with the command."""
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "bin", "polykern"), ["polykern", *sys.argv[1:]])


if __name__ == "__main__":
    main()
