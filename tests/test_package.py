"""The package as a whole: its layers, what it ships, and its manual."""

import ast
import re
from pathlib import Path

import pytest

import kronlink as kl
from kronlink import _core

PACKAGE, ROOT = Path(kl.__file__).parent, Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A layer imports only from itself and from later ones. Private modules come last.
LAYERS = [
    *("__init__", "__main__", "cli", "datasets", "io", "auto", "evaluation", "baselines"),
    *("models", "solvers", "network", "metrics"),
]


def depth(name):
    assert name in LAYERS or name.startswith("_"), f"{name} has no place among the layers"
    return LAYERS.index(name) if name in LAYERS else len(LAYERS)


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "relative imports would escape this check"
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{module}{alias.name}".split(".") for alias in node.names]
            parts = [name[1] for name in names if name[0] == "kronlink" and len(name) > 1]
            yield from (kl._HOMES.get(part, part) for part in parts)


def test_imports_point_one_way():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {part}"
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
        if depth(part) < depth(Path(path.relative_to(PACKAGE).parts[0]).stem)
    ]
    assert upward == []


def test_types_ship_and_cover_the_extension():
    assert (PACKAGE / "py.typed").exists()
    stubs = ast.parse((PACKAGE / "_core.pyi").read_text()).body
    declared = {node.name for node in stubs if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    assert declared == {name for name in dir(_core) if not name.startswith("_")}


def test_show_config(capsys):
    kl.show_config()
    shown = dict(line.split(":", 1) for line in capsys.readouterr().out.splitlines())
    assert shown["kronlink"].strip() == kl.__version__
    assert shown["instruction set"].strip() in ("baseline", "avx2", "avx512")


def examples_of(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples_of, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(examples_of(page)), str(page), "exec"), {})


def test_links_between_pages_lead_somewhere():
    targets = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert [target for target in targets if not target.exists()] == []


def test_the_api_page_names_everything_public():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    names = [*kl.__all__, *kl.baselines.__all__, *kl.LinkPropagation().get_params()]
    assert [name for name in names if not re.search(rf"\b{name}\b", page)] == []
