"""The year, the publication types, the retraction and the version of a citation."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import ujson

# Folded keys, best first. A plain `date` is as often that of the download.
_YEARS = """year pubyear publicationyear py pubdate publicationdate dp publishtime
    firstpublicationdate shortdetails""".split()
# Web of Science calls the kind of venue `Publication Type`, beside its `Document Type`.
_TYPES = "publicationtypes pubtypelist pubtypes documenttype publicationtype pubtype".split()
_YEAR = re.compile(r"(?<![0-9])(?:1[5-9]|20)[0-9]{2}(?=[0-9]{4}(?![0-9])|(?![0-9]))")
_MESH_ID = re.compile(r"\AD[0-9]+:")  # pubmed_parser's `D016428:Journal Article`
_RETRACTED = ("retracted publication", "retracted")
_TRUE = (True, "true", "True", "TRUE", "Y", "yes")


def citation_meta(
    year: object = None, types: Iterable[str] = (), retracted: bool = False, version: object = None
) -> dict[str, Any]:
    """Only what the input has. A retraction notice is not itself retracted."""
    meta: dict[str, Any] = {}
    if found := _YEAR.search(_scalar(year)):
        meta["year"] = int(found[0])
    if names := [name for name in map(str.strip, types) if name]:
        meta["publication_types"] = names
    if retracted or any(name.lower() in _RETRACTED for name in names):
        meta["retracted"] = True
    if number := re.fullmatch(r"\s*([0-9]{1,9})\s*", _scalar(version)):
        meta["version"] = int(number[1])
    return meta


def meta_in(fields: dict[str, Any]) -> dict[str, Any]:
    """From a record's fields, by their folded keys."""
    year = next((v for key in _YEARS if (v := fields.get(key)) and _YEAR.search(_scalar(v))), None)
    types = next((names for key in _TYPES if (names := _names(fields.get(key)))), [])
    is_retracted = fields.get("retracted") in _TRUE or fields.get("isretracted") in _TRUE
    if "ti" in fields:  # the tags of Web of Science, or of MEDLINE
        types = types or _names(fields.get("dt") or fields.get("pt"))
        is_retracted |= bool(fields.get("rin"))
    is_retracted |= _is_retracted_in(fields.get("commentcorrectionlist"))
    return citation_meta(year, types, is_retracted, fields.get("version"))


def _scalar(value: object) -> str:
    return str(value)[:200] if type(value) in (str, int, float) else ""


def _names(value: Any) -> list[str]:
    if isinstance(value, dict):  # Europe PMC's {"pubType": [...]}
        value = next(iter(value.values()), None)
    if isinstance(value, str) and value.startswith("["):  # a list in a cell, JSON's or Python's
        with suppress(ValueError):
            value = ujson.loads(value if '"' in value else value.replace("'", '"'))
    if isinstance(value, str):
        value = re.split("[;|]", value)
    items = value if isinstance(value, list) else []
    names = (item.get("#text") if isinstance(item, dict) else item for item in items)
    return [_MESH_ID.sub("", name.strip()) for name in names if isinstance(name, str) and name]


def _is_retracted_in(value: Any) -> bool:
    """Europe PMC's form of MEDLINE's RetractionIn."""
    items = value.get("commentCorrection") if isinstance(value, dict) else None
    return isinstance(items, list) and any(
        isinstance(item, dict) and item.get("type") == "Retraction in" for item in items
    )
