import warnings

from reportgen import host


def test_the_filters_are_restored_when_the_first_caller_leaves_first():
    before = list(warnings.filters)
    first, second = host.warning_filters_kept(), host.warning_filters_kept()
    first.__enter__()
    warnings.simplefilter("ignore")
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert warnings.filters == before
