"""Which layers `score --curve` sweeps, and what it says of the others."""

from bioextract.cli.terminal import warn
from bioextract.errors import BioextractError
from bioextract.scoring.curve import Curve, scores_of, sweep
from bioextract.scoring.report import Report, scorers

_REMEDY = "make the prediction as JSONL, with `run --threshold 0`"
_UNCUT = 0.1  # a layer that no threshold has cut holds some score below this


def curves_of(report: Report) -> dict[str, Curve]:
    curves, reasons = {}, []
    for layer in report.layers:
        pairs = report.pairs_for(layer)
        scores = scores_of((predicted for predicted, _ in pairs), layer)
        if not scores:
            reasons.append(f"the {layer} layer has no scores")
        elif layer == "entities" and min(scores) == 1:
            reasons.append("the entities all score 1, as given ones do")
        else:
            curves[layer] = sweep(pairs, layer, scorers(report.matching)[layer])
            if (lowest := min(scores)) >= _UNCUT:
                warn(f"no score of {layer} is below {lowest:g}; for the whole curve, {_REMEDY}")
    if not curves:
        remedy = f"; {_REMEDY}" * (report.layers.keys() != {"syntax"})
        raise BioextractError(f"there is no curve to draw: {', and '.join(reasons)}{remedy}")
    for reason in reasons:
        warn(f"{reason}, so there is no curve for that layer")
    return curves
