import mineenv


class FirstHidden(mineenv.Agent):
    def act(self, observation):
        return observation.ravel().tolist().index(mineenv.HIDDEN)
