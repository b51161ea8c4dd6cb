"""Whether standoff is valid for BioNLP 2011 GE, judged from its lines alone."""

import re
from collections import Counter
from collections.abc import Iterator

# Each type's arguments, in the order of the task's own files. P: protein, E: event, S: site.
_REGULATION = r"Theme:[PE]( Cause:[PE])?( Site:S)?( CSite:S)?"
_SHAPES = {
    "Gene_expression": r"Theme:P",
    "Transcription": r"Theme:P",
    "Protein_catabolism": r"Theme:P",
    "Phosphorylation": r"Theme:P( Site:S)?",
    "Localization": r"Theme:P( (At|To)Loc:S){0,2}",
    "Binding": r"Theme:P( Theme2:P( Theme3:P( Theme4:P( Theme5:P)?)?)?)?( Site[2-5]?:S)*",
    **dict.fromkeys(("Regulation", "Positive_regulation", "Negative_regulation"), _REGULATION),
}


def standoff_faults(a1: str, a2: str) -> Iterator[str]:
    rows = [line.split("\t")[:2] for line in (a1 + a2).splitlines()]
    bodies = {name: body.split() for name, body in rows}
    yield from (f"{name} is used twice" for name, n in Counter(r[0] for r in rows).items() if n > 1)
    kinds = {name: "E" for name in bodies if name[0] == "E"}
    kinds |= {
        n: {"Protein": "P", "Entity": "S"}.get(b[0], b[0]) for n, b in bodies.items() if n[0] == "T"
    }
    seen = set()
    for name, (head, *rest) in bodies.items():
        key: object = head, *rest
        if name[0] == "M" and kinds.get(rest[0]) != "E":
            yield f"{name} flags no event"
        if name[0] == "E":
            (kind, trigger), *args = (part.split(":") for part in (head, *rest))
            roles = [role for role, _ in args]
            shape = " ".join(f"{role}:{kinds.get(ref)}" for role, ref in args)
            if kinds.get(trigger) != kind or not re.fullmatch(_SHAPES[kind], shape):
                yield f"{name} is a {kind} with {shape}, triggered by a {kinds.get(trigger)}"
            owners = {r.replace("CSite", "Cause").replace("Site", "Theme") for r in roles}
            if len(set(roles)) < len(roles) or not owners <= set(roles):
                yield f"{name} numbers its roles {', '.join(roles)}"
            key = head, frozenset((role.rstrip("2345"), ref) for role, ref in args)
        if key in seen:
            yield f"{name} repeats an earlier line"
        seen.add(key)
