"""Runs the Python examples of the manual and the README. A comment after a `print` is the line that it prints."""

import re

import pytest
from support import ROOT, output_of


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/python.md", "docs/numpy.md", "docs/fft.md", "docs/fusion.md", "docs/linear-algebra.md", "docs/textures.md"],
)
def test_the_examples_print_what_they_say(page, tmp_path):
    text = (ROOT / page).read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    expected = re.findall(r"^ *print\(.*\)  # (.*)$", code, re.MULTILINE)
    assert expected
    assert output_of(code, cwd=tmp_path).splitlines() == expected
