"""What each corpus calls things, and how those names meet in the merged inventory."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bioextract.document import Document, Entity, Relation

# Keys are lower case. GENIA's fine types (DNA_molecule) are looked up by their first part.
_MERGED = {
    "gene": "Gene",
    "gene-y": "Gene",
    "gene-n": "Gene",
    "protein": "Gene",
    "geneorgeneproduct": "Gene",
    "gene_or_gene_product": "Gene",
    "chemical": "Chemical",
    "chemicalentity": "Chemical",
    "simple_chemical": "Chemical",
    "disease": "Disease",
    "phenotype": "Disease",
    "diseaseorphenotypicfeature": "Disease",
    "species": "Species",
    "organismtaxon": "Species",
    "sequencevariant": "Variant",
    "cellline": "CellLine",
    "dna": "DNA",
    "rna": "RNA",
    "cell_type": "CellType",
    "cell_line": "CellLine",
}
_GENIA_FAMILIES = ("protein_", "DNA_", "RNA_")

_CHEMPROT_GROUPS = {
    "CPR:3": ("UPREGULATOR", "ACTIVATOR", "INDIRECT-UPREGULATOR"),
    "CPR:4": ("DOWNREGULATOR", "INHIBITOR", "INDIRECT-DOWNREGULATOR"),
    "CPR:5": ("AGONIST", "AGONIST-ACTIVATOR", "AGONIST-INHIBITOR"),
    "CPR:6": ("ANTAGONIST",),
    "CPR:9": ("SUBSTRATE", "PRODUCT-OF", "SUBSTRATE_PRODUCT-OF"),
}
_DRUGPROT_TYPES = (
    "ACTIVATOR",
    "AGONIST",
    "AGONIST-ACTIVATOR",
    "AGONIST-INHIBITOR",
    "ANTAGONIST",
    "DIRECT-REGULATOR",
    "INDIRECT-DOWNREGULATOR",
    "INDIRECT-UPREGULATOR",
    "INHIBITOR",
    "PART-OF",
    "PRODUCT-OF",
    "SUBSTRATE",
    "SUBSTRATE_PRODUCT-OF",
)
_ANATEM_TYPES = (
    "Anatomical_system",
    "Cell",
    "Cellular_component",
    "Developing_anatomical_structure",
    "Immaterial_anatomical_entity",
    "Multi-tissue_structure",
    "Organ",
    "Organism_subdivision",
    "Organism_substance",
    "Pathological_formation",
    "Tissue",
)


def merged_type(label: str) -> str:
    """An entity label's name in the merged inventory; an unknown label stands for itself."""
    key = label.partition("_")[0] if label.startswith(_GENIA_FAMILIES) else label
    return _MERGED.get(key.lower(), label)


@dataclass(frozen=True)
class Schema:
    entities: Mapping[str, str]  # merged type -> the corpus's label; if empty, any label stays
    relations: Mapping[str, str] = field(default_factory=dict)  # any label -> the corpus's
    # Labels that the schema merges, while other corpora keep them apart: label -> merged type.
    finer: Mapping[str, str] = field(default_factory=dict)
    nests: bool = False  # whether a mention may lie inside one of its own type

    def entity_label(self, label: str) -> str | None:
        if not self.entities:
            return label
        return self.entities.get(self.finer.get(label) or merged_type(label))


_CHEMICAL_AND_GENE = {"Chemical": "CHEMICAL", "Gene": "GENE"}
SCHEMAS = {
    "chemprot": Schema(
        _CHEMICAL_AND_GENE,
        {label: group for group, fine in _CHEMPROT_GROUPS.items() for label in (group, *fine)},
    ),
    "drugprot": Schema(_CHEMICAL_AND_GENE, {label: label for label in _DRUGPROT_TYPES}),
    "pgr": Schema({"Gene": "Gene", "Disease": "Phenotype"}, {"Association": "Association"}),
    "ge": Schema({"Gene": "Protein"}),
    "genia": Schema(
        {
            "Gene": "protein",
            "DNA": "DNA",
            "RNA": "RNA",
            "CellType": "cell_type",
            "CellLine": "cell_line",
        },
        nests=True,
    ),
    "biored": Schema(
        {
            "Gene": "GeneOrGeneProduct",
            "Chemical": "ChemicalEntity",
            "Disease": "DiseaseOrPhenotypicFeature",
            "Species": "OrganismTaxon",
            "Variant": "SequenceVariant",
            "CellLine": "CellLine",
        }
    ),
    "bc5cdr": Schema({"Chemical": "Chemical", "Disease": "Disease"}),
    "nerel-bio": Schema({}, nests=True),
    # AnatEM counts cancers as anatomy. They are kept apart, since the merged inventory does not.
    "anatem": Schema(
        {"Anatomy": "Anatomy", "Cancer": "Cancer"}, finer=dict.fromkeys(_ANATEM_TYPES, "Anatomy")
    ),
}


def in_schema(document: Document, name: str) -> Document:
    """The document in one schema's labels, without the mentions and relations that it lacks.

    A mention that an event refers to stays, and so does a denial of any type. A schema that is not
    built in, or that takes any label, changes nothing.
    """
    schema = SCHEMAS.get(name)
    if schema is None or not schema.entities:
        return document
    arguments = {arg.ref for event in document.events or () for arg in event.args}
    entities: list[Entity] = []
    dropped = set()
    for entity in document.entities or ():
        label = schema.entity_label(entity.type)
        if label or entity.id in arguments or not entity.given:
            entities.append(replace(entity, type=label or entity.type))
        else:
            dropped.add(entity.id)
    relations: list[Relation] = [
        replace(relation, type=schema.relations.get(relation.type, relation.type))
        for relation in document.relations or ()
        if relation.type in schema.relations or relation.negated
        if not {relation.head, relation.tail} & dropped
    ]
    has_relations = document.relations is not None and schema.relations
    return replace(
        document,
        entities=None if document.entities is None else tuple(entities),
        relations=tuple(relations) if has_relations else None,
        equivalences=tuple(g for g in document.equivalences if dropped.isdisjoint(g)),
    )
