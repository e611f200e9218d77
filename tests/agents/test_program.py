"""Executables as agents: the protocol, faults, processes and identity."""

import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mineenv
from mineenv_agents.program import protocol
from mineenv_agents.program.process import Process
from support.commands import ROOT, games_of, play, started, wait_until

RULES = mineenv.Rules("9x12/10")


@pytest.fixture(autouse=True)
def folder(cli):
    shutil.copy(ROOT / "tests/support/awkward_program.py", "awkward.py")


def awkward(words):
    return f"program:command={sys.executable} -S awkward.py {words}"


def script(text):
    Path("solver").write_text(f"#!/bin/sh\n{text}\n")
    Path("solver").chmod(0o755)
    return "program:command=./solver"


def answering(answer):
    return script(f'while read -r a b; do [ "$a" = view ] && {answer}; done')


def survivors():
    return [pid for pid in map(int, Path("pids").read_text().split()) if psutil.pid_exists(pid)]


class Twin(mineenv.Agent):
    """The C starter, in Python."""

    def reset(self, rules, rng):
        super().reset(rules, rng)
        self.state = int(rng.integers(2**31))

    def act(self, view):
        clues = [
            (view[r, c], [cell for cell in self.rules.neighbors(r, c) if view[cell] < 0])
            for r, c in np.argwhere(view >= 0).tolist()
        ]
        mines = {cell for clue, around in clues if clue == len(around) for cell in around}
        mines |= set(map(tuple, np.argwhere(view < -1).tolist()))
        for clue, around in clues:
            if len(mines.intersection(around)) == clue < len(around):
                row, col = min(set(around) - mines)
                return row * self.rules.cols + col
        left = [n for n in np.flatnonzero(view == -1) if divmod(n, self.rules.cols) not in mines]
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return left[(self.state >> 33) % len(left)]


@pytest.mark.slow
def test_the_c_starter_plays_the_games_of_its_twin(cli):
    told = cli("agents", "new", "fast", "--language", "c").out.splitlines()
    subprocess.run([*told[1].split(), "-std=c99", "-Wall", "-Wextra", "-Werror"], check=True)
    assert cli(*told[2].split()[1:], "--games", 3).code == 0
    ours, twins = (
        play(agent, ["vanilla", "checkerboard:lives=2"], "9x12/16", games=20)
        for agent in (told[2].split()[-1], Twin)
    )
    assert games_of(ours, ["agent"]) == games_of(twins, ["agent"])
    assert set(ours["outcome"]) == {"won", "lost"}
    cli("agents", "new", "fast", "--language", "c").refused("exists already")


def test_one_process_hears_every_game_and_may_plan_and_flag():
    spec = script("""echo started >> heard
while read -r line; do echo "$line" >> heard; case $line in
  game*) set -- "flag 2 3" "open 0 0 0 0 0 1" resign;; view*) echo "$1"; shift;; esac; done
echo closed >> heard""")
    games = play(spec, "single", "3x4/2", games=2)
    assert [list(moves) for moves in games["moves"]] == [[23, 0, 1]] * 2
    heard = [line.split() for line in Path("heard").read_text().splitlines()]
    assert [line[0] for line in heard[:7]] == ["started", "game", *["view"] * 3, "end", "game"]
    assert heard[1][1:4] + heard[1][5:] == ["3", "4", "2", "zero", "single"]
    assert heard[3][1:] == ["-1"] * 11 + ["-2"]
    assert heard[5] == ["end", "resigned"]
    assert heard[1][4] != heard[6][4]


@pytest.mark.parametrize(
    ("fault", "outcome", "words", "options"),
    [
        ("crash", "error", "exited with code 3", {}),
        ("nonsense", "illegal", "hello", {}),
        ("flood", "illegal", "bytes", {}),
        ("hang", "timeout", "no answer", {"timeout": 1}),
    ],
)
def test_a_fault_costs_only_its_game(fault, outcome, words, options):
    sound = play(awkward("none"), "vanilla", "beginner", games=6)
    games = play(awkward(f"{fault} --child"), "vanilla", "beginner", games=6, **options)
    failed = games["outcome"] == outcome
    assert 0 < failed.sum() < 6
    assert games_of(games[~failed], ["agent"]) == games_of(sound[~failed], ["agent"])
    for detail in games["detail"][failed]:
        assert words in detail and detail.endswith("last words")
    wait_until(lambda: not survivors(), 10)


def test_an_exit_between_games_costs_none():
    sound, exiting = (
        play(awkward(fault), "vanilla", "beginner", games=4) for fault in ("none", "exit-after-end")
    )
    assert games_of(exiting, ["agent"]) == games_of(sound, ["agent"])


def test_a_program_that_never_reads_times_out_even_if_the_view_fills_the_pipe():
    spec = "program:command=sleep 100,move_timeout=0.1,start_timeout=0.1"
    games = play(spec, "vanilla", "200x200/99", games=2)
    assert set(games["outcome"]) == {"timeout"}
    assert "has not read" in games["detail"][0]


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_no_process_outlives_a_stopped_run(how):
    with started("run", "--agent", awkward("hang --child"), "--jobs", 1) as run:
        wait_until(Path("hanging").exists)
        assert len(survivors()) == 2
        run.send_signal(how)
        assert "could not close" not in run.communicate()[1]
    wait_until(lambda: not survivors(), 10)


def test_a_program_closes_from_a_signal_handler_in_the_middle_of_a_move():
    process = Process(["sh", "-c", "echo $$ > pids; cat > /dev/null"], Path.cwd())

    def close(*_):
        process.close()
        raise InterruptedError("closed")

    wait_until(Path("pids").exists)
    before = signal.signal(signal.SIGUSR2, close)
    threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR2)).start()
    try:
        with pytest.raises(InterruptedError, match="closed"):
            process.ask(b"view\n", time.monotonic() + 30)
    finally:
        signal.signal(signal.SIGUSR2, before)
    assert not survivors()


@pytest.mark.parametrize("command", ["'my own/solver'", '"my own/solver -x"', "sh my own/solver"])
def test_a_path_that_was_split_at_a_space_gets_a_cure_that_works(command):
    answering("echo resign")
    Path("my own").mkdir()
    Path("solver").rename("my own/solver")
    with pytest.raises(mineenv.InputError, match="split at its spaces") as error:
        play([f"program:command={command}"], "vanilla", "beginner", games=1)
    cure = str(error.value).partition("Write ")[2].rstrip(".")
    games = play([f"program:{cure}"], "vanilla", "beginner", games=1)
    assert list(games["outcome"]) == ["resigned"]


def test_a_plan_skips_a_mine_that_has_already_exploded():
    twice = " ".join(f"{row} {col} {row} {col}" for row in range(4) for col in range(4))
    games = play([answering(f"echo open {twice}")], "single:lives=5", "4x4/4", games=2)
    assert list(games["outcome"]) == ["won"] * 2
    assert all(list(moves) == list(range(len(moves))) for moves in games["moves"])


def test_the_files_of_a_command_are_its_identity():
    spec = answering("echo resign") + " --net=weights log,outputs=log"
    for name in ("weights", "log"):
        Path(name).write_text("1")
    play(spec, "vanilla", games=1, out="run")
    Path("log").write_text("2")
    for name in ("weights", "solver"):
        before = Path(name).read_text()
        Path(name).write_text(before + "\n")
        with pytest.raises(mineenv.InputError, match=f"{name}.*changed"):
            play(spec, "vanilla", games=2, out="run")
        Path(name).write_text(before)
    assert len(play(spec, "vanilla", games=2, out="run")) == 2


@pytest.mark.parametrize("loading", ["sleep 0.6", "read -r game; sleep 0.6"])
def test_start_up_is_off_the_clock(loading):
    spec = script(f'{loading}\nwhile read -r a b; do [ "$a" = view ] && echo resign; done')
    assert set(play(spec, "vanilla", games=3, timeout=0.3)["outcome"]) == {"resigned"}


def test_a_log_that_the_command_names_is_no_part_of_its_identity():
    spec = answering('echo "$b" >> "$1" && echo resign') + " log"
    for seed, games in ((1, 2), (1, 3), (2, 2)):
        play(spec, "vanilla", games=games, seed=seed, out=f"run{seed}")
    assert list(mineenv.summarize("run1", "run2")["games"]) == [5]


@pytest.mark.parametrize(
    ("file", "text", "edit", "cause"),
    [
        ("module.py", "UNUSED = {}", "import module; ROW = 0", "module.py has changed"),
        ("row.txt", "{}", "ROW = int(open('row.txt').read())", "played game 0 of seed 0"),
    ],
)
def test_a_program_whose_module_or_data_was_edited_is_kept_apart(cli, file, text, edit, cause):
    loop = "for line in sys.stdin:\n if line[0] == 'v': print('open', ROW, 0, flush=True)"
    Path("main.py").write_text(f"import sys\n{edit}\n{loop}")
    for seed, n in ((1, 1), (2, 2), (3, 2)):
        Path(file).write_text(text.format(n))
        spec = f"program:command={sys.executable} -BS main.py,label=P"
        play(spec, "vanilla", "4x4/1", games=2, seed=seed, out=str(seed))
    assert sorted(mineenv.summarize("1", "2", "3")["games"]) == [2, 4]
    assert cause in cli("report", "1", "2", "--format", "md").out


def test_no_check_plays_a_program_that_asks_a_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        Path("main.py").write_text(
            "import socket, sys, time\nfor line in sys.stdin:\n if line[0] == 'v':\n"
            f"  with socket.create_connection({server.getsockname()}): time.sleep(0.3)\n"
            "  print('$', end='', file=open('bill', 'a'), flush=True); print('resign', flush=True)"
        )
        for games in (1, 2):
            play(f"program:command={sys.executable} -S main.py", "vanilla", games=games, out="run")
    assert Path("bill").read_text() == "$$"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts connections")
def test_no_check_plays_a_program_whose_server_answers_at_once():
    with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
        Path("main.py").write_text(
            "import socket, sys\nfor line in sys.stdin:\n if line[0] == 'v':\n"
            f"  socket.create_connection({server.getsockname()}).close()\n"
            "  print('$', end='', file=open('bill', 'a'), flush=True); print('resign', flush=True)"
        )
        play(f"program:command={sys.executable} -S main.py", "vanilla", games=6, seed=1)
    assert Path("bill").read_text() == "$" * 6


def test_an_edit_during_a_run_is_not_scored():
    with pytest.raises(mineenv.MineenvError, match="solver changed during the run"):
        play(answering("echo >> solver && echo resign"), "vanilla", games=1)


@pytest.mark.slow
def test_a_stored_experiment_finds_its_program_from_anywhere(cli, monkeypatch):
    Path("study.toml").write_text(f'agents = ["{answering("echo resign")}"]\ngames = 1')
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    for file, out in (("../study.toml", "one"), ("one/experiment.toml", "two")):
        done = cli("run", file, "--mechanic", "vanilla", "--out", out, "--no-report", "--jobs", 1)
        assert done.code == 0, done.err
        assert list(mineenv.load(out)["outcome"]) == ["resigned"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("./absent", "no program"),
        ("", "empty"),
        ("./awkward.py", "not executable"),
        ("sh absent.sh", "no absent.sh"),
        ("sh 'a", "quotation"),
        ("cat | cat", "sh -c"),
        ("cat,inputs=absent", "no input"),
        ("cat,move_timeout=0", "above 0"),
    ],
)
def test_a_command_that_cannot_play_is_refused_before_any_game(cli, command, words):
    cli("run", "--agent", f"program:command={command}", "--out", "run").refused(words)
    assert not Path("run").exists()


@pytest.mark.parametrize(
    "answer",
    [
        "open",
        "open 1",
        "open 9 0",
        "open 0 12",
        "open -1 0",
        "open 1_0 1",
        "flag 1 1 2 2",
        "resign 1",
        "open 1 1\n2 2",
    ],
)
def test_a_wrong_answer_is_never_taken_for_a_move(answer):
    with pytest.raises(ValueError, match="The program answered"):
        protocol.read_answer(f"{answer}\n".encode(), RULES)


def test_a_view_is_its_codes_in_order():
    @given(st.lists(st.integers(-4, 127), min_size=6, max_size=6))
    def check(codes):
        line = protocol.view_line(np.array(codes, np.int8).reshape(2, 3))
        assert line.decode() == f"view {' '.join(map(str, codes))}\n"

    check()
