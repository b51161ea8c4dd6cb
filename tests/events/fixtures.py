"""A small schema in GE's manner, and nodes to go with it."""

from bioextract.entities.mentions import Node
from bioextract.inventory import EVENT, SPAN, EventLabels, Role

SITE = SPAN + "Entity"
LABELS = EventLabels(
    ["Theme", "Cause", "Site", "CSite"],
    {
        "Binding": {
            "Theme": Role(["Gene"], required=True, most=5),
            "Site": Role([SITE], numbered_as_lead=True),
        },
        "Regulation": {
            "Theme": Role([EVENT, "Gene"], required=True),
            "Cause": Role([EVENT, "Gene"]),
            "CSite": Role([SITE], needs=["Cause"]),
        },
        "Death": {"Theme": Role(["Gene"])},
    },
)
GENES = [Node(index, index + 1, "Gene") for index in range(0, 10, 2)]
REGULATIONS = [Node(index, index + 1, "Regulation") for index in range(10, 14)]
BINDING, DEATH, REGION = Node(20, 21, "Binding"), Node(21, 22, "Death"), Node(3, 4, SITE)
SURE = dict.fromkeys(GENES, 1.0)
