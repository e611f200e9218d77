"""Trains sb3-contrib's MaskablePPO on a small board, and offers the policy as an agent.

pip install sb3-contrib
python agents/examples/ppo.py ppo.zip
mineenv run --board 6x6/4 --agent random --agent agents/examples/ppo.py:Policy:weights=ppo.zip
"""

import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env
from torch import nn

import mineenv

BOARD = "6x6/4"
STEPS = 200_000


def make_env(board: str = BOARD) -> mineenv.OneHotObservation:
    return mineenv.OneHotObservation(gym.make("mineenv/Minesweeper-v0", board=board))


class CellScores(nn.Module):
    """Scores each cell from what lies around it, with the same weights everywhere."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.shape = shape
        self.latent_dim_pi = self.latent_dim_vf = shape[1] * shape[2]
        layers = [nn.Conv2d(shape[0], 32, 3, padding=1), nn.ReLU()]
        layers += [nn.Conv2d(32, 32, 3, padding=1), nn.ReLU(), nn.Conv2d(32, 2, 1), nn.Flatten(2)]
        self.layers = nn.Sequential(*layers)

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.layers(features.view(-1, *self.shape)).unbind(1)

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return self(features)[0]

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        return self(features)[1]


class CellPolicy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = CellScores(self.observation_space.shape)

    def _build(self, lr_schedule) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()  # a cell's score is its logit


class Policy(mineenv.Agent):
    """Plays the move that a trained MaskablePPO policy likes best."""

    def __init__(self, weights: Path) -> None:
        self.model = MaskablePPO.load(weights, custom_objects={"policy_class": CellPolicy})
        self.encoder = make_env()

    def act(self, observation: np.ndarray) -> int:
        planes, mask = self.encoder.observation(observation), observation.ravel() == mineenv.HIDDEN
        return int(self.model.predict(planes, action_masks=mask, deterministic=True)[0])


def train(path: str) -> None:
    torch.set_num_threads(1)
    envs = make_vec_env(make_env, n_envs=32, seed=0)
    settings = {"n_steps": 64, "batch_size": 256, "n_epochs": 4, "learning_rate": 2e-3}
    MaskablePPO(CellPolicy, envs, seed=0, **settings).learn(STEPS).save(path)


if __name__ == "__main__":
    train(sys.argv[1])
