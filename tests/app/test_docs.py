"""What the manual promises."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "src/elapse/resources/guide/guide.md"]


def test_the_python_examples_run(photos, tmp_path, monkeypatch, capsys):
    shutil.copytree(photos.people, tmp_path / "people")
    shutil.copy(photos.collins, tmp_path / "school.jpg")
    shutil.copy(photos.probe, tmp_path / "found.jpg")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    assert "The first candidate stands out" in capsys.readouterr().out
    assert len(list((tmp_path / "pictures").iterdir())) == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
