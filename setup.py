import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "bioextract/__init__.py").read_text())[0]
BASELINES = ["simplemma>=2"]
TRAIN = ["transformers>=5", "gensim>=4.4", *BASELINES]
PLOT = ["matplotlib>=3.9"]
CLUSTER = ["distributed>=2025.1"]

setup(
    name="bioextract",
    version=VERSION,
    description="Nested entities, relations, events and discourse from PubMed, in one pass",
    long_description=(HERE / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license_expression="Apache-2.0",
    python_requires=">=3.11",
    packages=[*find_packages(include=["bioextract", "bioextract.*"]), "bioextract.models"],
    package_dir={"bioextract.models": "models"},
    package_data={"bioextract.models": ["*/*.json", "*/*.safetensors", "*/*.md", "*/*.toml"]},
    data_files=[("share/man/man1", sorted(f"man/{page.name}" for page in HERE.glob("man/*.1")))],
    entry_points={"console_scripts": ["bioextract = bioextract.cli:main"]},
    install_requires=[
        "backports.zstd>=1; python_version < '3.14'",
        "click>=8.2",
        "conllu>=6",
        "filelock>=3.13",
        "joblib>=1.5",
        "lxml>=5",
        "numpy>=2",
        "rich>=13",
        "safetensors>=0.5",
        "tokenizers>=0.23.1,<0.24",  # 1.0 gives no offsets
        "torch>=2.13,<2.15",
        "ujson>=5.10",
    ],
    extras_require={
        "train": TRAIN,
        "baselines": BASELINES,
        "plot": PLOT,
        "cluster": CLUSTER,
        "benchmarks": [*TRAIN, *PLOT, "nltk", "psutil", "pysbd", "syntok"],
        "dev": [
            *TRAIN,
            *PLOT,
            *CLUSTER,
            "bioc>=2.1",
            "build",
            "click<9",  # click-man calls a function that click 9 removes
            "click-man>=0.5",
            "hypothesis",
            "lxml-stubs",
            "mypy",
            "pytest",
            "pytest-xdist",
            "ruff",
            "setuptools>=77",
            "types-psutil",
            "types-ujson",
            "xopen>=2.1",
        ],
    },
)
