"""The text of an XML element, without its inline markup, and the element as JSON."""

import re
from collections.abc import Collection
from typing import Any

from bioextract.formats.streams.xml_elements import Element, local_name

_BLOCKS = frozenset("p list list-item def-item term def title label sec td th tr break br".split())
_NO_TEXT = frozenset("annotation annotation-xml object-id alt-text mphantom".split())
_FORMULAE = ("math", "tex-math", "textual-form")  # in the order in which we prefer them
_INLINE = frozenset("i b u sup sub italic bold sc underline math style span em strong".split())
_INDENT = re.compile(r"(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*+")
_BREAK = "\n"  # becomes one space, along with any around it


def text_of(element: Element | None, skipped: Collection[str] = ()) -> str:
    """Line breaks that only lay out the XML become a space. Other spaces stay as they are."""
    if element is None:
        return ""
    text = element.text or ""
    if len(element):
        pieces: list[str] = []
        _add_content(element, pieces, skipped)
        text = "".join(pieces)
    return (_INDENT.sub(" ", text) if "\n" in text or "\r" in text else text).strip(" \t")


def _add_content(element: Element, pieces: list[str], skipped: Collection[str]) -> None:
    pieces.append(element.text or "")
    for child in element:
        _add(child, pieces, skipped)
        pieces.append(child.tail or "")


def _add(element: Element, pieces: list[str], skipped: Collection[str]) -> None:
    name = local_name(element)
    if name in skipped:
        pieces.append(_BREAK)
    elif name == "math":
        pieces.append(_formula(element).strip())
    elif name == "tex-math":
        source = (element.text or "").rpartition("\\begin{document}")[2]
        pieces.append(source.partition("\\end{document}")[0].strip().strip("$"))
    elif name == "alternatives":
        forms = {local_name(child): child for child in element}
        for form in [form for form in _FORMULAE if form in forms][:1]:
            _add(forms[form], pieces, skipped)
    elif _is_raised_citation(element, name):  # else p53 and its note 1 would read p531
        pieces.append(f"{_BREAK}[{''.join(map(str, element.itertext())).strip('[]')}]")
    elif name not in _NO_TEXT:
        edge = _BREAK if name in _BLOCKS or name == "disp-formula" else ""
        pieces.append(edge)
        _add_content(element, pieces, skipped)
        pieces.append(edge)


def _is_raised_citation(element: Element, name: str) -> bool:
    inner = {"sup": "xref", "xref": "sup"}.get(name)
    return bool(len(element)) and element[0].tag == inner and not (element.text or "").strip("[ ")


def _formula(element: Element) -> str:
    """MathML's symbols in a row. The spaces between its elements mean nothing."""
    name = local_name(element)
    if name in _NO_TEXT:
        return ""
    if not len(element):
        text = element.text or ""
        return " " if name == "mspace" else text if name == "mtext" else text.strip()
    parts = [(element.text or "").strip()]
    for child in element:
        parts.append(_formula(child) + (child.tail or "").strip())
    if name == "mfenced":
        return f"{element.get('open', '(')}{','.join(parts[1:])}{element.get('close', ')')}"
    separator = {"mfrac": "/", "mtable": " ", "mtr": " "}.get(name, "")
    return "√" * (name == "msqrt") + separator.join(filter(None, parts))


def as_json(element: Element) -> dict[str, Any]:
    """Attributes and children by name; a list where a name repeats, a string for any text."""
    found: dict[str, list[Any]] = {}
    for key, value in element.attrib.items():
        found[str(key).rpartition("}")[2]] = [value]
    for child in element:
        found.setdefault(local_name(child), []).append(
            text_of(child) if _is_text(child) else as_json(child)
        )
    if _is_text(element) and (text := text_of(element)):
        found.setdefault("text", [text])
    return {key: values[0] if len(values) == 1 else values for key, values in found.items()}


def _is_text(element: Element) -> bool:
    own = (element.text, *(child.tail for child in element))
    is_mixed = any(text and text.strip() for text in own)
    return is_mixed or all(local_name(child) in (*_INLINE, "p") for child in element)
