"""The same two made-up abstracts in every layout, and reading bytes as a file."""

import csv
import io
import json

from bioextract.document import LAYERS, Document
from bioextract.errors import BioextractError
from bioextract.formats.fields import Fields
from bioextract.formats.reading import read

PAPERS = [
    {"pmid": "11", "title": "Café au lait, and NF1.", "abstract": 'It is "rare"; 5 µg help.'},
    {"pmid": "12", "title": "Aspirin.", "abstract": "It inhibits COX-1."},
]
EXPECTED = [(paper["pmid"], f"{paper['title']}\n{paper['abstract']}") for paper in PAPERS]


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def table(records, delimiter=",", **options):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n", **options)
    writer.writerows([records[0], *(record.values() for record in records)])
    return stream.getvalue()


def citation(pmid="1", title="T.", abstract="A.", article="", rest=""):
    abstract = (
        abstract if "<AbstractText" in abstract else f"<AbstractText>{abstract}</AbstractText>"
    )
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>\n'
        f"<ArticleTitle>{title}</ArticleTitle><Abstract>{abstract}</Abstract>{article}"
        f"</Article>{rest}</MedlineCitation></PubmedArticle>\n"
    )


def medline(*elements, doctype='SYSTEM "pubmed.dtd"'):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE PubmedArticleSet {doctype}>\n'
        f"<PubmedArticleSet>\n{''.join(elements)}</PubmedArticleSet>\n"
    )


def article(pmid="1", title="T.", abstract="A.", about="", rest=""):
    return (
        f'<article><front><article-meta><article-id pub-id-type="pmid">{pmid}</article-id>\n'
        f"<title-group><article-title>{title}</article-title></title-group>{about}"
        f"<abstract><p>{abstract}</p></abstract></article-meta></front>{rest}</article>\n"
    )


def bioc(pmid, title, abstract):
    passages = [{"offset": 0, "text": title}, {"offset": len(title) + 1, "text": abstract}]
    return {"id": pmid, "passages": passages}


def layouts(papers=PAPERS):
    """Each file's content, by its name."""

    def each(form):
        return "".join(form.format(**paper) for paper in papers)

    documents = [bioc(**paper) for paper in papers]
    return {
        "a.jsonl": json_lines(papers),
        "array.json": json.dumps(papers, ensure_ascii=False),
        "pretty.json": json.dumps({"n": 2, "resultList": {"result": papers}}, indent=1),
        "objects.json": "\n".join(json.dumps(paper, indent=1) for paper in papers),
        "keyed.json": json.dumps({p["pmid"]: p | {"pmid": None} for p in papers}, indent=1),
        "pubtator3.json": json.dumps({"PubTator3": documents}),
        "pmc.json": json.dumps([{"source": "PMC", "documents": documents}]),
        "a.csv": table(papers),
        "a.tsv": "PMID\tTitle\tAbstract\n" + each("{pmid}\t{title}\t{abstract}\n"),
        "medline.xml": medline(*(citation(**paper) for paper in papers)),
        "a.nxml": f"<pmc-articleset>{''.join(article(**p) for p in papers)}</pmc-articleset>",
        "bioc.xml": "<collection><source>s</source>\n"
        + each(
            "<document><id>{pmid}</id><passage><offset>0</offset><text>{title}</text></passage>"
            "<passage><offset>0</offset><text>{abstract}</text></passage></document>\n"
        )
        + "</collection>",
        "plain.xml": '<?xml version="1.0"?><data>'
        + each('<row id="{pmid}"><title>{title}</title><abstract>{abstract}</abstract></row>\n')
        + "</data>",
        "a.nbib": each("PMID- {pmid}\nTI  - {title}\nAB  - {abstract}\n\n"),
        "a.ris": each("TY  - JOUR\nT1  - {title}\nN2  - {abstract}\nAN  - {pmid}\nER  - \n\n"),
        "a.pubtator": each("{pmid}|t|{title}\n{pmid}|a|{abstract}\n\n"),
    }


LAYOUTS = layouts()


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def records_of(path, content, layers=LAYERS, **fields):
    return list(read([saved(path, content)], layers, fields=Fields(**fields)))


def until_fault(path, content):
    """The records before a fatal fault, and its message."""
    found = []
    try:
        for record in read([saved(path, content)]):
            found.append(record)
    except BioextractError as error:
        return found, str(error)
    raise AssertionError(f"no fault, but {found}")


def texts(records):
    """The id and the text of each document, and the cause of each rejection."""
    return [(r.id, r.text) if isinstance(r, Document) else r.cause for r in records]


def warnings(records):
    return [warning for r in records if isinstance(r, Document) for warning in r.warnings]
