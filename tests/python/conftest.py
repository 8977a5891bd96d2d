"""The tests run on the device that POLYKERN_BACKEND names, against whichever `polykern` Python imports."""

import pytest

pytest.register_assert_rewrite("support")


def pytest_unconfigure(config):
    """End with the line that tools/test counts."""
    if reporter := config.pluginmanager.get_plugin("terminalreporter"):
        passed, failed, errors = (len(reporter.stats.get(kind, ())) for kind in ("passed", "failed", "error"))
        print(f"{passed} passed, {failed + errors} failed")
