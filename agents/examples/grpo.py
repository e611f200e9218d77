"""Trains a language model on puzzles, with TRL's GRPO.

pip install trl
python agents/examples/grpo.py HuggingFaceTB/SmolLM2-135M-Instruct --max_steps 500

Any other flag is an option of TRL's GRPOConfig.
"""

import sys

from datasets import Dataset
from transformers import HfArgumentParser
from trl import GRPOConfig, GRPOTrainer

import mineenv


def provably_safe(completions, answer, **other_columns):
    replies = [messages[-1]["content"] for messages in completions]
    return list(map(mineenv.score_reply, replies, answer))


if __name__ == "__main__":
    model, *flags = sys.argv[1:]
    (config,) = HfArgumentParser(GRPOConfig).parse_args_into_dataclasses(flags)
    rows = Dataset.from_list(list(mineenv.puzzles(depth=[1, 2, 3], count=3000)))
    trainer = GRPOTrainer(model, reward_funcs=provably_safe, args=config, train_dataset=rows)
    trainer.train()
    trainer.save_model()
