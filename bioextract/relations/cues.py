"""The English words that deny a claim or hedge it. Each pattern matches a whole lower-case word."""

import re


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns.split()))


# Dependents, which say it of their head: "did not inhibit", "may inhibit".
NEGATOR = _any_of(r"not n't no never neither nor none cannot without except hardly scarcely barely")
SCANT = _any_of(r"little negligible insignificant")  # as in "little effect"
INTENSIFIED = _any_of(
    r"only just merely simply surprisingly unexpectedly"
)  # "not only" denies nothing
HEDGE = _any_of(
    r"""may might could would whether if possibl[ey] probabl[ey] potential(ly)? putative(ly)?
    perhaps presumably (un)?likely supposedly"""
)

# Heads, which say it of what they govern: "failed to inhibit", "we hypothesize that".
DENYING = _any_of(
    r"""fail(s|ed|ing|ures?)? unable inability incapable lack(s|ed|ing)? devoid ineffective
    inactive unaffected unaltered unchanged unmodified uninfluenced insensitive unresponsive
    resistant refractory independent(ly)? spar(es|ed|ing) none neither"""
)
HEDGING = _any_of(
    r"""suggest(s|ed|ing|ion|ive)? hypothes[ie][sz]?(e[sd]?|ing)? propos(e[sd]?|ing|al)
    postulat(e[sd]?|ing) speculat(e[sd]?|ing|ion) suspect(s|ed)? presumed assum(e[sd]?|ption)
    believed? thought predict(ed|ion) expected impl(y|ies|ying)
    possib(le|ility) probable plausible conceivable (un)?likely
    unclear unknown uncertain controversial elusive undetermined unexplored"""
)
REFUTING = _any_of(r"rul(e[sd]?|ing) exclud(e[sd]?|ing) refut(e[sd]?|ing) disprov(e[sd]?|ing)")
SEEMING = _any_of(r"seem(s|ed)? appear(s|ed)?")
INQUIRING = _any_of(
    r"""test(ed|ing)? investigat(e[sd]?|ing|ions?) examin(e[sd]?|ing) evaluat(e[sd]?|ing|ion)
    assess(e[sd]|ing|ment)? stud(y|ied|ying) explor(e[sd]?|ing) determin(e|ed|ing)
    analy[sz](e|ed|ing) elucidat(e|ed|ing) clarif(y|ied) compar(e|ing) screen(ed|ing)?
    assayed ask(ed)? address(ed)? aimed sought"""
)
DENYING_SUFFIX = _any_of(r".+-(insensitive|independent|resistant|nonbinding|sparing)")

# Heads that pass their own denial or hedge on: "no inhibition was seen", "may be able to".
TRANSPARENT = _any_of(
    r"""observed? detect(ed|able)? f[io]u?nd seen? show(s|n|ed)? demonstrated? evidence evident
    indication occur(s|red)? noted confirm(ed)? able ability capable capacity appear(s|ed)?
    seem(s|ed)? potential true"""
)
# Verbs whose object carries the claim: "had no effect on".
LIGHT = _any_of(
    r"""ha(s|ve|d|ving) show(s|ed|ing)? exert(s|ed|ing)? exhibit(s|ed|ing)? display(s|ed|ing)?
    produc(e[sd]?|ing) caus(e[sd]?|ing) possess(e[sd]|ing)? demonstrat(e[sd]?|ing)
    is was are were"""
)
EXAMPLE = _any_of(r"such including like e\.g\.?")  # "inhibitors such as"

# What turns a denial into the claim that it denies, word for word.
AFFIRMATIVE = {
    "not": "also",
    "never": "also",
    "cannot": "can",
    "no": "some",
    "little": "much",
    "neither": "both",
    "nor": "and",
    "without": "by",
    "unable": "able",
    "failed": "continued",
    "fails": "continues",
    "fail": "continue",
    "lacks": "has",
    "lacked": "had",
}
