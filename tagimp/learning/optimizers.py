"""The optimiser of the small networks."""

from typing import Any

import torch
from pytorch_lightning import LightningModule


def one_cycle(module: LightningModule, learning_rate: float, weight_decay: float) -> dict[str, Any]:
    """AdamW, with a rate that rises for a tenth of the steps and then falls to zero."""
    optimizer = torch.optim.AdamW(
        module.parameters(), learning_rate, weight_decay=weight_decay, fused=True
    )
    steps = module.trainer.estimated_stepping_batches

    def factor(step: int) -> float:
        return min((step + 1) / (0.1 * steps + 1), (steps - step) / (0.9 * steps), 1)

    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
    return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
