import pytest

from golden_files import GOLDEN, Golden, assert_close, compared


def test_every_golden_value_is_compared(request):
    options = request.config.option
    if options.file_or_dir or options.keyword or options.deselect or getattr(options, "lf", False):
        pytest.skip("only a run of the whole suite can tell")
    folder = GOLDEN / "values"
    names = [path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.json")]
    stored = {(name, key) for name in names for key in Golden(name).values}
    assert sorted(stored - compared) == []


def test_a_tiny_p_value_gets_no_absolute_floor():
    with pytest.raises(AssertionError):
        assert_close([0.5, 2e-30], [0.5, 1e-30], 1e-8, "p_value")
