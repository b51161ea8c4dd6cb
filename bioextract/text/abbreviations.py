"""Abbreviations whose full stop belongs to the word. All in lower case, without the last stop."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Something always follows these.
NEVER_FINAL = _words(
    """vs v.s e.g eg i.e ie cf viz approx appr dr drs prof mrs st pv subsp ssp var bv cv incl fig
    figs eq eqs suppl рис табл им т.е т.к т.ч т.н напр ул проф акад англ лат"""
)
# These stand before a number, and may end a sentence otherwise.
BEFORE_NUMBER = _words(
    """no nos nr ref refs vol pp ca cat exp tab ver wt jan feb mar apr jun jul aug sep sept oct
    nov dec стр"""
)
# These end a sentence as often as not.
SOMETIMES_FINAL = _words(
    """etc al sp spp gen nov inc ltd co corp resp mol wt jr sr conc dept univ biol chem natl acad
    sci proc г гг вв тыс млн млрд руб долл др пр мес нед сут мин сек см ст рт ед чел абс отн соавт
    таб капс обл"""
)

_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")  # i.v, b.i.d, U.S, Ph.D


def is_dotted(stem: str) -> bool:
    return _DOTTED.fullmatch(stem) is not None


def is_abbreviation(stem: str) -> bool:
    """Whether a full stop after `stem` may belong to it."""
    lower = stem.lower()
    return (
        lower in NEVER_FINAL
        or lower in BEFORE_NUMBER
        or lower in SOMETIMES_FINAL
        or (len(stem) == 1 and stem.isalpha())
        or is_dotted(stem)
    )
