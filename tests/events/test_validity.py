import pytest

from benchmarks.events.validity import standoff_faults

A1 = "T1\tProtein 0 1\tA\nT2\tProtein 8 9\tB\n"
A2 = "T3\tBinding 2 7\tbinds\nT4\tEntity 10 14\ttail\nE1\tBinding:T3 Theme:T1 Theme2:T2 Site2:T4\n"


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("M1\tNegation E1", None),
        ("M1\tNegation E2", "flags no event"),
        ("T2\tEntity 3 4\ti", "used twice"),
        ("E2\tBinding:T3 Theme:T9", "Theme:None"),
        ("E2\tBinding:T3 Theme:T1 Theme:T2", "Theme:P Theme:P"),
        ("E2\tBinding:T3 Theme:T1 Site2:T4", "numbers its roles"),
        ("E2\tBinding:T3 Theme:T2 Theme2:T1 Site:T4", "repeats"),
    ],
)
def test_the_check_of_standoff_finds_each_kind_of_fault(line, fault):
    found = " ".join(standoff_faults(A1, f"{A2}{line}\n"))
    assert fault in found if fault else not found
