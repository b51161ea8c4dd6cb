"""Running the encoder's linear layers, where nearly all its time goes, in fewer bits."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.encoders.kinds import Encoder
from bioextract.encoders.transformer import Transformer
from bioextract.errors import UsageError


def find_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UsageError(f"there is no device {name}, or this torch lacks CUDA; use --device cpu")
    return device


def has_fast_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def mixed_precision(encoder: Encoder, device: torch.device) -> torch.autocast:
    """For training: a transformer's products are in bf16, where that is fast."""
    in_bf16 = isinstance(encoder, Transformer) and has_fast_bf16(device)
    return torch.autocast(device.type, torch.bfloat16, in_bf16)


def _has_int8(device: torch.device) -> bool:
    has_avx2 = bool(torch.cpu.get_capabilities().get("avx2"))
    return device.type == "cpu" and has_avx2 and torch.backends.mkldnn.is_available()


def choose_dtype(name: str, device: torch.device) -> str:
    if name == "auto":
        return "bf16" if has_fast_bf16(device) else "int8" if _has_int8(device) else "fp32"
    if name == "int8" and not _has_int8(device):
        raise UsageError("--dtype int8 needs an x86 processor with AVX2, and --device cpu")
    return name


def quantize_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """int8 values, and for each row the scale that restores them."""
    scales = matrix.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    return (matrix / scales).round().to(torch.int8), scales


class Int8Linear(nn.Module):
    """Each row of the input has its own scale, so no sentence affects its neighbours' results.

    Inputs take seven bits: without VNNI, the kernel sums pairs of products in 16 bits, which
    eight would overflow. They take seven everywhere, so that results do not vary by processor.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weights, scales = quantize_rows(linear.weight.detach())
        self.packed = torch.ops.onednn.qlinear_prepack(weights, None)
        self.scales = scales.flatten()
        self.zero_points = torch.zeros(len(scales), dtype=torch.long)
        # The output is step * (levels @ W) + low * (1 @ W) + bias, for inputs low + step * levels.
        self.offsets = torch.stack([weights.sum(1) * self.scales, linear.bias.detach()])

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        low = rows.amin(1, keepdim=True)
        step = (rows.amax(1, keepdim=True) - low).clamp_(min=1e-9) / 127
        levels = (rows - (low - step / 2)).div_(step).to(torch.int8).view(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, 0, self.packed, self.scales, self.zero_points),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        )
        product.mul_(step).addmm_(torch.cat([low, torch.ones_like(low)], 1), self.offsets)
        return product.view(*inputs.shape[:-1], -1)


class Bf16Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight.detach().bfloat16(), linear.bias.detach().bfloat16()

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs.bfloat16(), self.weight, self.bias)


def lower_precision(encoder: Encoder, dtype: str) -> None:
    """For prediction only, and once the encoder is on its device. A BiLSTM stays in fp32."""
    if dtype == "fp32" or not isinstance(encoder, Transformer):
        return
    lowered = Int8Linear if dtype == "int8" else Bf16Linear
    for block in encoder.blocks:
        for name, layer in list(block.named_children()):
            if isinstance(layer, nn.Linear):
                setattr(block, name, lowered(layer))
