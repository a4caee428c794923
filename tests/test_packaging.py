import tomllib

from tests.support import ROOT


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    packages = {".".join(file.parent.relative_to(ROOT).parts) for file in (ROOT / "reportgen").rglob("*.py")}
    assert set(listed) == {*packages, "reportgen.templates"}
