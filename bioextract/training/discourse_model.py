"""Training the discourse layer. It comes last in a run, and reads the encoder's cached states."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from bioextract.discourse.inputs import Words, summaries, words_of
from bioextract.discourse.linker import layout_of
from bioextract.discourse.network import DiscourseNetwork
from bioextract.discourse.outline import Unit, outline
from bioextract.discourse.targets import UnitTargets, unit_targets
from bioextract.document import DISCOURSE_KINDS, EXPLICIT, Document
from bioextract.encoders.pieces import batches_by_length
from bioextract.errors import BioextractError
from bioextract.inventory import DiscourseLabels
from bioextract.model import Model
from bioextract.text.segments import segment
from bioextract.training.checkpoint import restore_checkpoint, save_checkpoint
from bioextract.training.criteria import binary
from bioextract.training.discourse_losses import connective_loss, link_loss, sentence_loss
from bioextract.training.excerpts import bare_aims, rewordings
from bioextract.training.inputs import parsed_batches
from bioextract.training.loop import plan_epochs, rate_share
from bioextract.training.progress import Progress
from bioextract.training.recipe import Recipe, Schedule

BATCH_WORDS = 800
SENTENCES_PER_BATCH = 30
LARGEST_GRADIENT = 5.0
READER_DECAY, LINKER_DECAY = 0.05, 1.0
JUDGE_DECAY = 1.5  # on half the sum of its squared weights, beside the sum of its losses


class Sentence(NamedTuple):
    unit: Unit
    targets: UnitTargets
    words: Words  # without the batch's dimension, and with its states in fp16
    summary: Tensor


def with_discourse(
    model: Model,
    documents: Sequence[Document],
    recipe: Recipe,
    work: Path,
    device: torch.device,
    progress: Progress,
    checkpoint_seconds: float,
) -> Model:
    """The model with a new discourse layer."""
    if model.network.baseline:
        raise BioextractError("a model with a baseline's entity head takes no other layers")
    progress.say(f"Encoding {len(documents):,} documents for the discourse layer")
    model.to(device).network.eval()
    reworded = rewordings(documents, recipe.discourse.synonyms, recipe.training.seed)
    documents = [*documents, *chain(*map(bare_aims, documents)), *reworded]
    sentences = [item for document in documents for item in _sentences(model, document, device)]
    labels = _labels(sentences, recipe.discourse.sections)
    if not labels.senses:
        raise BioextractError(
            "the corpora hold no discourse relation to learn from: one with a sense, and with "
            "a connective or an Arg1 in an earlier sentence"
        )
    inventory = replace(model.card.inventory, discourse=labels)
    torch.manual_seed(recipe.training.seed)
    network = model.network.add_discourse(inventory).to(device)
    work.mkdir(exist_ok=True)
    schedule = Schedule(recipe.discourse.epochs, BATCH_WORDS, head_rate=recipe.discourse.rate)
    schedule = replace(schedule, seed=recipe.training.seed)
    # On several threads, the gradient of an index is otherwise summed in any order.
    torch.use_deterministic_algorithms(device.type == "cpu")
    try:
        _fit_judge(network, sentences, device)
        _fit(network, sentences, schedule, work, device, progress, checkpoint_seconds)
    finally:
        torch.use_deterministic_algorithms(False)
    return replace(model, card=replace(model.card, inventory=inventory))


@torch.no_grad()
def _sentences(model: Model, document: Document, device: torch.device) -> list[Sentence]:
    split = segment(document)
    units = outline(document, split)
    targets = unit_targets(document.discourse or (), units)
    parts = [split.segments[unit.segment] for unit in units]
    found: dict[int, Sentence] = {}
    for members, batch, states, forest in parsed_batches(model, parts, device):
        firsts = [units[index].first for index in members]
        words = words_of(batch, states, model.network.parser, forest, firsts)
        halved = words._replace(states=words.states.half())
        for row, (index, summary) in enumerate(zip(members, summaries(words).cpu(), strict=True)):
            size = len(units[index].words)
            own = Words(*(column[row, :size].to("cpu", copy=True) for column in halved))
            found[index] = Sentence(units[index], targets[index], own, summary)
    return [found[index] for index in range(len(units))]


def _labels(sentences: Sequence[Sentence], with_sections: bool) -> DiscourseLabels:
    connectives: dict[str, Counter[str]] = defaultdict(Counter)
    senses: set[str | None] = set()
    for unit, targets, _, _ in sentences:
        senses.update(link.sense for link in targets.links)
        for gold in targets.connectives:
            senses.update((gold.sense, gold.sense2))
            phrase = " ".join(unit.texts[word] for word in gold.members)
            connectives[phrase].update(filter(None, [gold.sense]))
    kinds = {link.kind for item in sentences for link in item.targets.links}
    kinds |= {EXPLICIT} if connectives else set()
    return DiscourseLabels(
        [kind for kind in DISCOURSE_KINDS if kind in kinds],
        sorted(filter(None, senses)),
        sorted(filter(None, {item.unit.section for item in sentences})) if with_sections else [],
        {phrase: dict(counts.most_common()) for phrase, counts in sorted(connectives.items())},
    )


def _stacked(sentences: Sequence[Sentence], device: torch.device) -> Words:
    columns = zip(*(item.words for item in sentences), strict=True)
    words = Words(*(pad_sequence(list(c), batch_first=True).to(device) for c in columns))
    return words._replace(states=words.states.float())


def _fit_judge(
    network: DiscourseNetwork, sentences: Sequence[Sentence], device: torch.device
) -> None:
    """Logistic regression, to convergence. It takes seconds, so a resumed run repeats it."""
    examples = []
    for members in batches_by_length([len(item.unit.words) for item in sentences], 8 * BATCH_WORDS):
        batch = [sentences[index] for index in members]
        phrases, *features = network.phrases(_stacked(batch, device), [item.unit for item in batch])
        anchors = [{gold.anchor for gold in item.targets.connectives} for item in batch]
        truths = [last in anchors[row] for row, _, last, _ in phrases.tolist()]
        examples.append((*features, features[1].new_tensor(truths)))
    slots, values, targets = map(torch.cat, zip(*examples, strict=True))
    judge = network.judge
    optimizer = torch.optim.LBFGS(
        judge.parameters(), max_iter=100, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = binary(judge(slots, values), targets)
        value += JUDGE_DECAY * judge.weights.square().sum() / 2
        value.backward()
        return value

    optimizer.step(loss)
    judge.requires_grad_(False).zero_grad()


def _steps(
    sentences: Sequence[Sentence], schedule: Schedule
) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """For each step, sentences of one length for the readers, and paragraphs for the linker."""
    starts = [index for index, item in enumerate(sentences) if item.unit.opens_paragraph]
    paragraphs = [sentences[start:stop] for start, stop in pairwise([*starts, len(sentences)])]
    generator = random.Random(schedule.seed)
    lengths = [len(item.unit.words) for item in sentences]
    for batches in plan_epochs([1.0] * len(sentences), lengths, schedule):
        generator.shuffle(paragraphs)
        for number, batch in enumerate(batches):
            yield [sentences[i] for i in batch], list(chain(*paragraphs[number :: len(batches)]))


def _losses(
    network: DiscourseNetwork, batch: list[Sentence], linked: list[Sentence], device: torch.device
) -> dict[str, Tensor]:
    targets, senses = [item.targets for item in batch], network.labels.senses
    reading = network.sentences(_stacked(batch, device))
    sections = network.section_ids([item.unit for item in batch])
    losses = {
        "sentences": sentence_loss(reading, targets),
        "connectives": connective_loss(network.connectives, reading, targets, sections, senses),
    }
    if units := [item.unit for item in linked]:
        views = network.linker.view(torch.stack([item.summary for item in linked]).to(device))
        links = network.linker(views, layout_of(units, network.section_ids(units), device))
        losses["links"] = link_loss(links, [item.targets for item in linked], senses)
    return losses


def _fit(
    network: DiscourseNetwork,
    sentences: Sequence[Sentence],
    schedule: Schedule,
    work: Path,
    device: torch.device,
    progress: Progress,
    checkpoint_seconds: float,
) -> None:
    groups = [
        {
            "params": [*network.sentences.parameters(), *network.connectives.parameters()],
            "weight_decay": READER_DECAY,
        },
        {"params": list(network.linker.parameters()), "weight_decay": LINKER_DECAY},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    steps, size = list(_steps(sentences, schedule)), sum(len(s.unit.words) for s in sentences)
    resumed = restore_checkpoint(work, network, optimizer, size)
    progress.say(f"{len(sentences):,} sentences, {size:,} words, {len(steps):,} steps on {device}")
    if resumed:
        progress.say(f"Resuming after step {resumed:,}")
    network.train()
    saved = time.monotonic()
    for number, (batch, linked) in enumerate(steps[resumed:], resumed + 1):
        losses = _losses(network, batch, linked, device)
        (torch.stack(list(losses.values())).sum() / SENTENCES_PER_BATCH).backward()
        for group in optimizer.param_groups:
            torch.nn.utils.clip_grad_norm_(group["params"], LARGEST_GRADIENT, foreach=True)
            group["lr"] = schedule.head_rate * rate_share(number, len(steps), schedule.warmup)
        optimizer.step()
        optimizer.zero_grad()
        words = sum(len(item.unit.words) for item in batch)
        progress.step(number, len(steps), words, {name: v.item() for name, v in losses.items()})
        if time.monotonic() - saved >= checkpoint_seconds or number == len(steps):
            save_checkpoint(work, network, optimizer, number, size)
            saved = time.monotonic()
    network.eval()
