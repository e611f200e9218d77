import mineenv


class Batched(mineenv.BatchAgent):
    def act_batch(self, observations, games):
        return self.streams.choose(games, observations == mineenv.HIDDEN)


class Flagger(mineenv.Agent):
    """Flags the last hidden cell, opens the first few, and resigns."""

    uses_flags = True

    def act(self, observation):
        cells = observation.ravel().tolist()
        hidden = [cell for cell, shown in enumerate(cells) if shown == mineenv.HIDDEN]
        if mineenv.FLAG not in cells:
            return self.rules.cells + hidden[-1]
        return hidden[0] if len(hidden) > 20 else None
