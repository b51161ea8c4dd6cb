"""The state from which a killed run goes on, in a work folder beside the model."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn

from bioextract.errors import BioextractError
from bioextract.training.recipe import Recipe
from bioextract.training.toml_tables import build

FORMAT = 1
_STATE = "checkpoint.safetensors"
_RUN = "run.json"


def claim_work_folder(output: Path, recipe: Recipe) -> Path:
    """The folder MODEL.work, which must be new or belong to a run of the same recipe."""
    work = output.resolve().with_name(output.resolve().name + ".work")
    if (work / _RUN).exists():
        theirs = json.loads((work / _RUN).read_text("utf-8"))
        if theirs["format"] > FORMAT:
            raise BioextractError(f"{work} is in format {theirs['format']}; upgrade bioextract")
        # A key that is newer than the run had its default there.
        begun = build(Recipe, _without_nulls(theirs["recipe"]), "")
        if _learning_part(begun) != _learning_part(recipe):
            raise BioextractError(
                f"{work} holds a run of a different recipe; delete it to start again, "
                "or choose another output"
            )
    elif output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise BioextractError(f"{output} exists already; delete it, or choose another output")
    else:
        work.mkdir(parents=True, exist_ok=True)
        run = {"format": FORMAT, "recipe": _learning_part(recipe)}
        (work / _RUN).write_text(json.dumps(run), "utf-8")
    return work


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _learning_part(recipe: Recipe) -> dict[str, object]:
    """The recipe without the parts that may change in the middle of a run."""
    parts = asdict(recipe)
    del parts["description"], parts["default"]
    for key in ("epochs", "lanes", "dev_characters"):
        del parts["training"][key]
    del parts["events"]["iterations"], parts["discourse"]["epochs"]
    for corpus in parts["corpus"]:
        del corpus["terms"], corpus["citation"]
    return parts


def save_checkpoint(
    work: Path, network: nn.Module, optimizer: torch.optim.Optimizer, step: int, pieces: int
) -> None:
    # The weights that do not learn are rebuilt from the recipe.
    tensors = {f"network/{n}": p.data for n, p in network.named_parameters() if p.requires_grad}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    tensors["random"] = torch.get_rng_state()
    partial = work / f"{_STATE}.partial"
    # Copies, since an LSTM on a GPU keeps all its weights in one block of memory.
    copies = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
    save_file(copies, partial, {"step": str(step), "pieces": str(pieces)})
    partial.replace(work / _STATE)


def restore_checkpoint(
    work: Path, network: nn.Module, optimizer: torch.optim.Optimizer, pieces: int
) -> int:
    """The number of steps already taken. `pieces`, the size of the data, must be as it was."""
    if not (work / _STATE).exists():
        return 0
    with safe_open(work / _STATE, "pt") as stored:
        progress = stored.metadata()
        tensors = {name: stored.get_tensor(name) for name in list(stored.keys())}
    if int(progress["pieces"]) != pieces:
        raise BioextractError(f"the data changed since the run in {work} began; delete that folder")
    torch.set_rng_state(tensors.pop("random"))
    weights, moments = {}, optimizer.state_dict()
    for name, tensor in tensors.items():
        kind, key = name.split("/", 1)
        if kind == "network":
            weights[key] = tensor
        else:
            index, key = key.split("/")
            moments["state"].setdefault(int(index), {})[key] = tensor
    network.load_state_dict(network.state_dict() | weights)
    optimizer.load_state_dict(moments)
    return int(progress["step"])
